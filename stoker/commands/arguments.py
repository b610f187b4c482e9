"""Options that are generated from typed settings, and those for reading files."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.base.language import _
from engine.base.options import Option, build, flag, given, options_of
from engine.data.table import ReadOptions


def add_options(parser: ArgumentParser, title: str, options: Mapping[str, Option]) -> None:
    group = parser.add_argument_group(title)
    for name, option in options.items():
        details: dict[str, Any] = {"action": BooleanOptionalAction}
        if option.choices:
            details = {"choices": option.choices, "type": str.lower}
        elif option.kind is not bool:
            details = {"type": option.kind, "metavar": "TEXT" if option.kind is str else "N"}
        text = f"{option.title}. {option.help}".replace("%", "%%")
        group.add_argument(flag(name), default=SUPPRESS, help=text, **details)


def add_files(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument(
        "--sheet",
        action="append",
        default=[],
        metavar="NAME",
        help=_("The sheet to read; repeat it to combine sheets."),
    )
    add_options(
        parser, _("corrections to how files are read"), options_of(ReadOptions.model_fields)
    )


def add_lab_delay(parser: ArgumentParser, default: str) -> None:
    text = _("How long a lab result takes, as in 4h, 90min or 1d, where it has no result time.")
    parser.add_argument("--lab-delay", metavar="TIME", help=f"{text} {default}")


def read_options(arguments: Namespace) -> ReadOptions:
    corrections = given(vars(arguments), options_of(ReadOptions.model_fields))
    return build(ReadOptions, corrections | {"sheets": arguments.sheet})
