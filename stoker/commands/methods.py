from argparse import ArgumentParser, Namespace

import pandas as pd

from engine.base.language import _
from engine.base.options import flag, options_of
from engine.optimisers.searches import SEARCHES
from engine.training.catalogue import METHODS, NETWORKS, lookup, settings_of
from stoker.commands.output import print_table, results


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("method", nargs="?", metavar="METHOD")


def run(arguments: Namespace) -> None:
    if arguments.method:
        results.print(_(lookup(arguments.method).summary))
        settings = [
            (flag(name), _("automatic") if one.default is None else str(one.default), one.help)
            for name, one in options_of(settings_of(arguments.method)).items()
        ]
        print_table(pd.DataFrame(settings, columns=[_("Option"), _("Default"), _("Meaning")]))
        return
    methods = [(name, _(entry.summary)) for name, entry in METHODS.items()]
    print_table(pd.DataFrame(methods, columns=[_("Method"), _("What it is")]))
    results.print(
        _(
            "Any SEARCH-NETWORK pairing works too. Searches: {searches}. Networks: {networks}."
        ).format(searches=", ".join(SEARCHES), networks=", ".join(NETWORKS))
    )
