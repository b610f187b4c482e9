import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from streamlit.web import cli

from engine.language import _
from stoker import ROOT
from stoker.server import DATA_VARIABLE, data_folder
from store.database import Database


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help=_("Default: this machine only."))
    parser.add_argument("--port", type=int, default=8501, help=_("Default: 8501."))
    parser.add_argument(
        "--data-dir", type=Path, metavar="DIR", help=_("Default: your user's data directory.")
    )
    parser.add_argument("--open", action="store_true", help=_("Open the dashboard in a browser."))


def run(arguments: Namespace) -> None:
    if arguments.data_dir:
        os.environ[DATA_VARIABLE] = str(arguments.data_dir.resolve())
    # Opened once here, so that a folder in use is one plain message and not a server's traceback.
    Database(data_folder()).close()
    address = f"http://{arguments.host}:{arguments.port}"
    print(
        _("Stoker is at {url}, with its data in {folder}").format(
            url=address, folder=data_folder()
        ),
        flush=True,
    )
    cli.main(
        [
            "run",
            str(ROOT / "app.py"),
            f"--server.address={arguments.host}",
            f"--server.port={arguments.port}",
            f"--server.headless={not arguments.open}",
        ]
    )
