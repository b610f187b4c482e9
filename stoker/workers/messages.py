"""Objects through a pipe, streamed. `Connection.send` would copy a large table several times."""

import io
import pickle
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


def send(pipe: Any, message: object) -> None:
    cloudpickle.dump(message, _Stream(pipe))


def receive(pipe: Any) -> Any:
    return pickle.load(io.BufferedReader(_Stream(pipe)))
