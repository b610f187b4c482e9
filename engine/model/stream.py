"""A model that is fed rows as they come, and its state as a file."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Integers
from engine.data.ordering import time_reached
from engine.data.state import State
from engine.data.table import Source, Table
from engine.data.timeline import positions
from engine.model.archive import pack, unpack
from engine.model.matching import by_model_names
from engine.model.model import Model
from engine.model.prediction import advance
from engine.model.result import Prediction, Results

FORMAT = 2
"""It must rise whenever a step leaves something else in the state."""
RECENT_ROWS = 500
_MOST_BYTES = 200_000_000


class Stream:
    """One of the last rows that is sent again gets its first result, and changes nothing."""

    def __init__(self, model: Model, state: State | None = None) -> None:
        self.model, self.state = model, state or State()
        # A ring of the newest rows' digests and results.
        self._digests, self._count = np.zeros(RECENT_ROWS, np.uint64), 0
        self._results = Results.blank(RECENT_ROWS, len(model.cleaner.targets))

    def feed(self, table: Table) -> Prediction:
        shift = by_model_names(self.model, table)
        old = np.flatnonzero(positions(shift) <= time_reached(self.state))
        if shift.time is None or not len(old):
            return self._advance(shift)
        places = {digest: place for place, digest in enumerate(self._digests.tolist())}
        found = np.full(len(shift), -1)
        found[old] = [places.get(digest, -1) for digest in _digests(shift, old)]
        results, new = self._results[found], found < 0
        results[new] = (prediction := self._advance(shift.take(new))).results
        return replace(prediction, shift=shift, results=results)

    def _advance(self, shift: Table) -> Prediction:
        before, position = time_reached(self.state), positions(shift)
        self.state, prediction = advance(self.model, self.state, shift)
        if shift.time is not None:
            order = np.argsort(position, kind="stable")
            rows = order[position[order] >= np.fmax(before, -np.inf)][-RECENT_ROWS:]
            places = (self._count + np.arange(len(rows))) % RECENT_ROWS
            self._digests[places] = list(_digests(shift, rows))
            self._results[places] = prediction.results[rows]
            self._count += len(rows)
        return prediction


def _digests(shift: Table, rows: Integers) -> Iterator[int]:
    values = shift.values if len(rows) == len(shift) else shift.values.iloc[np.sort(rows)]
    cells = values.to_numpy()[np.argsort(np.argsort(rows))].tolist()
    for row in zip(positions(shift)[rows].tolist(), cells, strict=True):
        yield int.from_bytes(hashlib.blake2b(repr(row).encode(), digest_size=8).digest())


def dump_state(state: State, model_digest: str) -> bytes:
    return pack({"state": FORMAT, "model": model_digest}, state.arrays())


def load_state(source: Source, model_digest: str) -> State:
    # Damage surfaces as errors of zip, zlib, JSON and NumPy's header parser.
    with suppress(Exception):
        heading, arrays = unpack(source.content, _MOST_BYTES)
        if heading == {"state": FORMAT, "model": model_digest}:
            return State.of_arrays(arrays)
    raise InputError(
        _(
            "“{file}” is damaged, or holds the state of another model or another version of "
            "Stoker. Start without it."
        ).format(file=source.name)
    )
