"""Objects on their way to and from a worker.

They go through a pipe as a stream: `Connection.send` would copy a large table several times.
"""

import io
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import cloudpickle

_PIECE_BYTES = 2**17


class _Stream(io.RawIOBase):
    def __init__(self, pipe: Any) -> None:
        self._pipe, self._piece = pipe, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._piece.readinto(buffer)):
            self._piece = io.BytesIO(self._pipe.recv_bytes())
        return count

    def write(self, data: Any) -> int:
        content = pickle.PickleBuffer(data).raw()
        for start in range(0, len(content), _PIECE_BYTES):
            self._pipe.send_bytes(content[start : start + _PIECE_BYTES])
        return len(content)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Sends a copy of each dictionary and set, since pickle fails on one that grows meanwhile.

    A task shares its objects with the pages, which may fill a cache in them at any moment.
    `persistent_id` is the only hook that pickle calls for these two types.
    """

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        # One copy of each, so that shared ones stay shared. The original is held for its id.
        self._copies: dict[int, tuple[object, object]] = {}

    def persistent_id(self, value: Any) -> object:
        if type(value) not in (dict, set):
            return None
        return self._copies.setdefault(id(value), (value, value.copy()))[1]


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, copy: object) -> object:
        return copy


def send(pipe: Any, message: object) -> None:
    _Pickler(_Stream(pipe)).dump(message)


def receive(pipe: Any) -> Any:
    return _Unpickler(io.BufferedReader(_Stream(pipe))).load()


def packed(task: Callable[[], object]) -> Callable[[], object]:
    """The same task, safe for another library to pickle. Its arrays are not copied."""
    content = io.BytesIO()
    arrays: list[pickle.PickleBuffer] = []
    _Pickler(content, buffer_callback=arrays.append).dump(task)
    return partial(_run_packed, content.getvalue(), arrays)


def _run_packed(content: bytes, arrays: list[pickle.PickleBuffer]) -> object:
    return _Unpickler(io.BytesIO(content), buffers=arrays).load()()
