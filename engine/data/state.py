"""What earlier rows leave behind for later ones, so that rows may come in any pieces.

Whatever looks back takes a `State`, reads what it left there in the step before, and leaves what
the next step will need. That is only ever the end of the segment under way, so it does not grow.
The timeline of a step numbers its segments so that segment 0 is the one that was under way.
"""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import tile_slices
from engine.base.schema import Floats
from engine.data.timeline import Timeline


class State:
    """Named arrays, and the states of a model's parts. No array is changed once it is put here.

    `changes`, `previous` and `latest` each read what is under their name and then replace it. So
    a name serves one call in a step.
    """

    def __init__(self, entries: Mapping[str, Any] = {}) -> None:
        self._entries = dict(entries)

    def get(self, name: str, default: Any = np.nan) -> Any:
        return self._entries.get(name, default)

    def put(self, name: str, value: "ArrayLike | State") -> None:
        # A copy, since a view would keep all the rows of its step alive.
        self._entries[name] = value if isinstance(value, State) else np.array(value)

    def pop(self, name: str) -> Any:
        return self._entries.pop(name, None)

    def part(self, name: object) -> "State":
        return self._entries.setdefault(str(name), State())

    def copy(self) -> "State":
        entries = self._entries.items()
        return State({name: one.copy() if isinstance(one, State) else one for name, one in entries})

    def arrays(self, prefix: str = "") -> dict[str, NDArray[Any]]:
        """All of them, named by their paths."""
        found: dict[str, NDArray[Any]] = {}
        for name, one in self._entries.items():
            found |= (
                one.arrays(f"{prefix}{name}/") if isinstance(one, State) else {prefix + name: one}
            )
        return found

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        whole = cls()
        for path, array in arrays.items():
            *parts, name = path.split("/")
            state: State = whole
            for part in parts:
                state = state.part(part)
            state.put(name, array)
        return whole

    def changes(self, name: str, values: Floats) -> Floats:
        """Each value less the one before it, in whichever segment; NaN for the very first."""
        before = np.concatenate([[self.get(name)], values[:-1]])
        self.put(name, values[-1])
        return values - before

    def previous(self, name: str, values: Floats, timeline: Timeline) -> Floats:
        """For each row, the values of the row before it; NaN where a segment starts."""
        before = np.empty_like(values, float)
        before[0], before[1:] = self.get(name), values[:-1]
        before[timeline.starts] = np.nan
        self.put(name, values[-1])
        return before

    def latest(self, name: str, values: Floats, timeline: Timeline) -> Floats:
        """Fill each blank, in place, with the newest value of its column in its segment."""
        if not timeline.starts[0]:
            values[0] = np.where(np.isnan(values[0]), self.get(name), values[0])
        columns, rows = values.reshape(len(values), -1), np.arange(len(values))[:, None]
        gappy = np.flatnonzero(np.isnan(columns[1:]).any(axis=0))
        for tile in tile_slices(len(gappy), len(values), fewest=1):
            cells = columns[:, gappy[tile]]
            # A segment's first row stops the search, even if it is blank.
            sources = np.where(np.isnan(cells) & ~timeline.starts[:, None], 0, rows)
            columns[:, gappy[tile]] = np.take_along_axis(cells, np.maximum.accumulate(sources), 0)
        self.put(name, values[-1])
        return values

    def with_tail(self, values: Floats, timeline: Timeline) -> tuple[Floats, Timeline]:
        """These rows, after those that `keep_tail` kept."""
        if (clock := self.get("clock", None)) is None:
            return values, timeline
        segment = np.concatenate([np.zeros(len(clock), int), timeline.segment])
        return (
            np.concatenate([self.get("tail"), values]),
            Timeline(np.concatenate([clock, timeline.clock]), segment),
        )

    def keep_tail(self, values: Floats, timeline: Timeline, steps: float) -> None:
        """Keep the rows that a later one can reach by looking so many steps back."""
        reached = timeline.clock.searchsorted(timeline.clock[-1] - steps) - 1
        start = max(reached, timeline.first_row[-1])
        self.put("tail", values[start:])
        self.put("clock", timeline.clock[start:])


class _NoState(State):
    def put(self, name: str, value: ArrayLike | State) -> None:
        pass

    def part(self, name: object) -> State:
        return self


NO_STATE = _NoState()
"""For rows that follow no others, and that no others will follow."""
