"""The options of the commands that work on a server's folders."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.base.language import _
from stoker.server.settings import Settings, variable


def add_folders(parser: ArgumentParser, backups: bool = True) -> None:
    add = parser.add_argument
    add("--data-dir", type=_absolute, metavar="DIR", help=_("Default: your user's data directory."))
    if backups:
        add("--backup-dir", type=_absolute, metavar="DIR", help=_("Default: DATA-DIR/backups."))


def settings_from(arguments: Namespace) -> Settings:
    """Options override the environment, which is also how they reach the server."""
    for name in Settings.model_fields:
        if (value := getattr(arguments, name, None)) is not None:
            os.environ[variable(name)] = str(value)
    return Settings.load()


def _absolute(text: str) -> Path:
    return Path(text).resolve()
