from argparse import ArgumentParser, Namespace

from engine.base.language import _
from engine.reading import describe, read_table
from stoker.commands.arguments import add_files, read_options
from stoker.commands.output import print_json, print_table, results
from stoker.files import load_all
from stoker.reports.summaries import table_sentence, tag_summary


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument("--json", action="store_true", help=_("Print JSON."))


def run(arguments: Namespace) -> None:
    table = read_table(load_all(arguments.files), read_options(arguments))
    if arguments.json:
        print_json(describe(table))
        return
    results.print(table_sentence(table), *table.notes, sep="\n")
    print_table(tag_summary(table))
