"""The server's event loop on Windows.

The usual one there closes the listening socket for good if a connection is reset before it is
accepted (cpython issue 93821). The selector loop does not, but ends if it has over 512 sockets.
"""

import asyncio
import time
from contextlib import suppress
from selectors import SelectorKey, SelectSelector

from streamlit.web.server.starlette import starlette_server

_MOST_SOCKETS = 500
_TURN_SECONDS = 0.02


class _RoomySelector(SelectSelector):
    """More sockets than `select` takes are looked at in turns, a group at a time."""

    def select(self, timeout: float | None = None) -> list[tuple[SelectorKey, int]]:
        if len(self.get_map()) <= _MOST_SOCKETS:
            return super().select(timeout)
        keys, ready = list(self.get_map().values()), []
        for start in range(0, len(keys), _MOST_SOCKETS):
            with SelectSelector() as group:
                for key in keys[start : start + _MOST_SOCKETS]:
                    group.register(key.fileobj, key.events, key.data)
                ready += group.select(0)
        if not ready:
            time.sleep(_TURN_SECONDS if timeout is None else min(timeout, _TURN_SECONDS))
        return ready


class Loop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__(_RoomySelector())

    def _accept_connection(self, *details: object) -> None:
        with suppress(OSError):  # Or a port scanner's resets would fill the log with tracebacks.
            super()._accept_connection(*details)  # type: ignore[misc]


def use_selector_loop() -> None:
    """Uvicorn has an option for this, which Streamlit does not pass on."""
    usual = starlette_server._get_uvicorn_config_kwargs
    starlette_server._get_uvicorn_config_kwargs = lambda: usual() | {"loop": f"{__name__}:Loop"}
