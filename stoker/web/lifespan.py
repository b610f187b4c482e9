"""The server's one workspace, open from start-up to shutdown."""

import asyncio
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st

from engine.base.errors import InputError
from engine.base.language import _
from stoker.access.codes import issue_code
from stoker.server.settings import Settings
from stoker.server.workspace import Workspace
from stoker.web.site import Site
from stoker.web.tuning import collect_garbage, tune

_open: list[tuple[Workspace, Site]] = []


def workspace() -> Workspace:
    return _open[0][0]


def site() -> Site:
    return _open[0][1]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    try:
        settings = Settings.load()
        address, port = st.get_option("server.address"), st.get_option("server.port")
        place = Site.at(address, port, bool(st.get_option("server.sslCertFile")), settings.names)
        _open.append((Workspace(settings, place.shared), place))
        tune()
        _announce()
    except (InputError, OSError) as error:
        print(f"stoker: {error}", file=sys.stderr, flush=True)
        os._exit(2)  # Uvicorn would bury an exception's message in a traceback.
    if not st.get_option("server.headless"):  # Streamlit opens no browser for an `st.App`.
        threading.Thread(target=webbrowser.open, args=[place.url], daemon=True).start()
    collector = asyncio.create_task(collect_garbage())
    try:
        with suppress(asyncio.CancelledError):  # This is how a second Ctrl+C arrives.
            yield
    finally:
        collector.cancel()
        workspace().close()


def _announce() -> None:
    folder = workspace().database.folder
    lines = [
        _("Stoker is at {url}, with its data in {folder}").format(url=site().url, folder=folder)
    ]
    if site().on_network and not site().encrypted:
        lines.append(_("Passwords cross the network in the clear. See --certificate."))
    if site().shared and not workspace().directory.accounts:
        message = _("To create the first administrator, open Stoker and enter this code: {code}")
        lines.append(message.format(code=issue_code(folder)))
    print(*lines, sep="\n", flush=True)
