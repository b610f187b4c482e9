"""The `stoker` command. A command's libraries load only once it is chosen, so help is quick."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from engine.base.errors import InputError
from engine.base.formatting import printable
from engine.base.language import N_, _
from stoker import ONE_THREAD

COMMANDS = {
    "serve": N_("Start the dashboard."),
    "inspect": N_("Show how files are read."),
    "train": N_("Train a model on history files and save it."),
    "predict": N_("Predict a shift with a saved model."),
    "methods": N_("List the methods, or the settings of one."),
    "restore": N_("Put a backup in place, while the server is stopped."),
    "reset-password": N_("Print a one-time code that sets an administrator's password."),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(
            _("{message}. See “{name} --help”.").format(message=message, name=self.prog)
        )


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.update(ONE_THREAD)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot carry every tag's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        name = _top_parser().parse_args(arguments[:1] or ["--help"]).command
        command = importlib.import_module(f"stoker.commands.{name.replace('-', '_')}")
        parser = Parser(f"stoker {name}", description=_(COMMANDS[name]), allow_abbrev=False)
        command.add_arguments(parser)
        command.run(parser.parse_intermixed_args(arguments[1:]))
    except InputError as error:
        hint = getattr(error, "option", "")
        hint = hint and " " + _("Use {option}.").format(option="--" + hint.replace("_", "-"))
        print(printable(f"stoker: {error}{hint}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _top_parser() -> Parser:
    parser = Parser("stoker", description=_("Soft sensors from a plant's Excel exports."))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=_(summary))
    return parser
