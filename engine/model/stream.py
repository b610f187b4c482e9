"""A model that is fed rows as they come, and its state as a file."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Integers
from engine.data.clock_change import digests
from engine.data.ordering import late_rows, time_reached
from engine.data.state import State
from engine.data.table import Source, Table
from engine.data.timeline import positions
from engine.data.turnaround import is_turnaround
from engine.model.archive import pack, unpack
from engine.model.matching import by_model_names
from engine.model.model import Model
from engine.model.prediction import advance
from engine.model.result import Prediction, Results

FORMAT = 2
"""It must rise whenever a step would misread what an earlier release left in the state."""
RECENT_ROWS = 500
_MOST_LATE_FEEDS = 2
_MOST_BYTES = 200_000_000


class TableStream:
    """One of the last rows that is sent again gets its first result, and changes nothing."""

    def __init__(self, model: Model) -> None:
        self.model, self.state, self._late_feeds = model, State(), 0
        # A ring of the newest rows' digests and results.
        self._digests, self._count = np.zeros(RECENT_ROWS, np.int64), 0
        self._results = Results.blank(RECENT_ROWS, model)

    def dump(self, model_digest: str) -> bytes:
        """The state with the recent results, since a job that restarts often sends rows again."""
        saved, recent = self.state.copy(), State()
        for name, array in {**vars(self._results), "digests": self._digests}.items():
            if array.dtype.kind == "O":
                texts, array = np.unique(array.astype(str), return_inverse=True)
                recent.put(f"{name} texts", texts)
            recent.put(name, array)
        recent.put("count", self._count)
        saved.put("recent", recent)
        return dump_state(saved, model_digest)

    def load(self, source: Source, model_digest: str) -> None:
        self.state = load_state(source, model_digest)
        recent = self.state.pop("recent")
        self._digests, self._count = recent.get("digests"), int(recent.get("count"))
        for name, array in vars(self._results).items():
            stored = recent.get(name)
            array[:] = recent.get(f"{name} texts")[stored] if array.dtype.kind == "O" else stored

    def feed(self, table: Table) -> Prediction:
        shift = by_model_names(self.model, table)
        old = np.flatnonzero(positions(shift) <= time_reached(self.state))
        if shift.time is None or not len(old):
            return self._advance(shift)
        places = {digest: place for place, digest in enumerate(self._digests.tolist())}
        found = np.full(len(shift), -1)
        found[old] = [places.get(digest, -1) for digest in self._digests_of(shift, old).tolist()]
        results, new = self._results[found], found < 0
        results[new] = (prediction := self._advance(shift.take(new))).results
        return replace(prediction, shift=shift, results=results)

    def _advance(self, shift: Table) -> Prediction:
        late, position = late_rows(shift, self.state), positions(shift)
        state = self.state
        if len(shift):
            self._late_feeds = self._late_feeds + 1 if late.all() else 0
        # Then it was the newest time that was wrong, as when one row had a mistyped year.
        if self._late_feeds > _MOST_LATE_FEEDS:
            state, late, self._late_feeds = State(), np.zeros_like(late), 0
        self.state, prediction = advance(self.model, state, shift)
        if shift.time is not None:
            order = np.argsort(position, kind="stable")
            rows = order[~(late | np.isnan(position))[order]][-RECENT_ROWS:]
            places = (self._count + np.arange(len(rows))) % RECENT_ROWS
            self._digests[places] = self._digests_of(shift, rows)
            self._results[places] = prediction.results[rows]
            self._count += len(rows)
        return prediction

    @staticmethod
    def _digests_of(shift: Table, rows: Integers) -> Integers:
        """A row is the same whether or not its piece has a column of turnarounds, which is last."""
        if is_turnaround(shift.values.columns[-1]):
            tags = [tag for tag in shift.tags if not is_turnaround(tag)]
            shift = replace(shift, values=shift.values[tags])
        return digests(shift, rows)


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
