"""What Streamlit's process needs before it serves many people for months."""

import asyncio
import gc
import time
from importlib import import_module

from streamlit.runtime import media_file_manager, websocket_session_manager
from threadpoolctl import threadpool_limits

from stoker.web.session import OrderlySession

_DOWNLOAD_SECONDS = 60
_COLLECTION_SECONDS = 30


class _LingeringFile(media_file_manager.MediaFileMetadata):
    """Streamlit drops a download after two page runs by anybody, whether or not it was fetched."""

    _unused_since = float("inf")

    def mark_for_delete(self) -> None:
        self._unused_since = min(self._unused_since, time.monotonic())

    @property
    def is_marked_for_delete(self) -> bool:
        return time.monotonic() - self._unused_since > _DOWNLOAD_SECONDS


def tune() -> None:
    media_file_manager.MediaFileMetadata = _LingeringFile  # type: ignore[misc]
    websocket_session_manager.AppSession = OrderlySession  # type: ignore[attr-defined]
    for slow in ("openpyxl", "scipy.signal"):  # Or the first page to need them would wait.
        import_module(slow)
    threadpool_limits(1)  # `streamlit run` does not come through the command that sets this.
    gc.freeze()


async def collect_garbage() -> None:
    """In place of Streamlit's collection after every page run, which took most of its time."""
    while True:
        await asyncio.sleep(_COLLECTION_SECONDS)
        gc.collect()
