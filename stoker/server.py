"""The server's one workspace, open from start-up to shutdown."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from platformdirs import user_data_path

from stoker.workspace import Workspace

DATA_VARIABLE = "STOKER_DATA_DIR"
_open: list[Workspace] = []


def data_folder() -> Path:
    return Path(os.environ.get(DATA_VARIABLE) or user_data_path("stoker", appauthor=False))


def workspace() -> Workspace:
    return _open[0]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    _open.append(Workspace(data_folder()))
    try:
        yield
    finally:
        _open.pop().close()
