"""A history's real measurements, found with hindsight before its rows are split."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.base.language import _, ngettext
from engine.base.schema import Floats, Integers, Mask
from engine.data.ordering import arrange
from engine.data.table import Table
from engine.data.tags import numbers
from engine.data.timeline import sampling_step
from engine.study.measurements.checks import find_checks
from engine.study.measurements.recording import Recording
from engine.study.measurements.samples import find_drawn, find_held
from engine.study.recipe import Rule

_FEWEST_VALUES = 3
_MOSTLY = 0.7


@dataclass(frozen=True)
class Measurements:
    """One target's values in time order, and those among them that are no measurements."""

    tag: str
    order: Integers
    values: Floats
    clock: Floats
    step: float | None
    held: Mask
    drawn: Mask
    gas: Mask
    check_steps: float

    @classmethod
    def find(cls, table: Table, tag: str) -> Self:
        step = sampling_step(table)
        order, timeline = arrange(table, step)
        values, clock = numbers(table.values[tag])[order], timeline.clock
        (held, drawn, gas), check_steps = np.zeros((3, len(values)), bool), 0.0
        known = np.flatnonzero(~np.isnan(values))
        # A row that comes twice, as where exports overlap, shares the verdict on the first.
        first = np.diff(clock[known], prepend=-np.inf) > 0
        if len(rows := known[first]) >= _FEWEST_VALUES:
            gas[rows], check_steps = find_checks(values[rows], clock[rows], step)
            held[rows] = find_held(values[rows], clock[rows])
            drawn[rows] = find_drawn(values[rows], clock[rows])
            if np.mean((held | drawn)[rows]) < _MOSTLY:  # Lone values agree only by chance.
                lone = (np.diff(known, prepend=-2) > 1) & (np.diff(known, append=np.inf) > 1)
                held[known[lone]] = drawn[known[lone]] = False
            for verdict in (held, drawn, gas):
                verdict[known] = verdict[rows][first.cumsum() - 1]
        held &= ~(gas | drawn)
        return cls(tag, order, values, clock, step, held, drawn & ~gas, gas, check_steps)

    @property
    def marks(self) -> Integers:
        rules = [Rule.TEST_GAS, Rule.BETWEEN_SAMPLES]
        return np.select([self.gas, self.held | self.drawn], rules, Rule.KEPT).astype(np.uint8)

    @property
    def real(self) -> Mask:
        return ~(np.isnan(self.values) | self.held | self.drawn | self.gas)

    def recording(self, training: Mask) -> Recording:
        rows = np.flatnonzero(self.real & training)
        rows = rows[np.diff(self.clock[rows], prepend=-np.inf) > 0]
        if len(rows) < _FEWEST_VALUES:
            return Recording(repeats=len(self.values), straight=len(self.values), tolerance=1e-12)
        learned = Recording.learn(self.values[rows], self.clock[rows], self.step, self.check_steps)
        filled = np.count_nonzero((self.held | self.drawn) & training) >= len(rows)
        return learned.model_copy(update={"filled": bool(filled)})

    def sentences(self) -> list[str]:
        said, facts = [], {"tag": self.tag, "real": self.real.sum()}
        held = _(
            "The historian has held earlier samples of “{tag}” in {count:,} rows. Only the "
            "{real:,} real measurements count."
        )
        drawn = _(
            "The historian has drawn lines between samples of “{tag}” in {count:,} rows. Only the "
            "{real:,} real measurements count."
        )
        for sentence, rows in ((held, self.held), (drawn, self.drawn)):
            if rows.any():
                said.append(sentence.format(count=rows.sum(), **facts))
        if checks := int(
            np.count_nonzero(np.diff(self.gas[~np.isnan(self.values)], prepend=0) > 0)
        ):
            sentence = ngettext(
                "The analyser of “{tag}” read test gas in {checks:,} zero or span check. Those "
                "{count:,} values are left out.",
                "The analyser of “{tag}” read test gas in {checks:,} zero or span checks. Those "
                "{count:,} values are left out.",
                checks,
            )
            said.append(sentence.format(tag=self.tag, checks=checks, count=self.gas.sum()))
        return said


def only_measurements(table: Table, found: list[Measurements]) -> Table:
    """The table with its targets blank wherever they were not measured."""
    values = table.values.copy(deep=False)
    for one in found:
        if one.marks.any():
            values[one.tag] = np.where(one.real, one.values, np.nan)[np.argsort(one.order)]
    return replace(table, values=values)
