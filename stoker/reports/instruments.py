"""What is said about a model's inputs: which to check in a shift, and what losing each costs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.base.formatting import moment, titled
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.tags import Tag, numbers, owners
from engine.model.input_checks import Fault, InputChecks
from engine.model.model import Model
from engine.model.result import Prediction
from engine.reading.context import quoted
from engine.study.redundancy import VOUCHED

MOST_DRAWN = 4
_FEWEST_FAULTY, _FEWEST_DOUBTFUL = 3, 20
_MOST_WITNESSES = 3
_MATTERS = 1.1


@dataclass(frozen=True)
class Instrument:
    """An input that had a fault in a shift."""

    tag: Tag
    course: pd.DataFrame
    """Its `reading`, `estimate` and `fault`, in time order."""

    @property
    def faulty(self) -> pd.DataFrame:
        return self.course[self.course["fault"] != Fault.NONE]

    @property
    def lasts(self) -> bool:
        return bool(self.course["fault"].iloc[-1:].any())

    @property
    def matters(self) -> bool:
        """A brief fault or doubt that has passed is told only in the reasons of its rows."""
        certain = (self.faulty["fault"] != Fault.DOUBTFUL).sum()
        return self.lasts or certain >= _FEWEST_FAULTY or len(self.faulty) >= _FEWEST_DOUBTFUL


def instruments_to_check(prediction: Prediction) -> list[Instrument]:
    """The longest fault first."""
    results, tags, found = prediction.results, owners(prediction.model.cleaner.inputs), {}
    index = pd.Index(prediction.places())
    for column in np.flatnonzero(results.faults.any(axis=0)):
        tag = tags[column]
        course = pd.DataFrame(
            {
                "reading": numbers(prediction.shift.values[tag.name]),
                "estimate": results.input_estimates[:, column].astype(float),
                "fault": results.faults[:, column],
            },
            index,
        )
        found[tag] = Instrument(tag, course[index.notna()].sort_index(kind="stable"))
    return sorted((one for one in found.values() if one.matters), key=lambda one: -len(one.faulty))


def instruments_table(instruments: list[Instrument]) -> pd.DataFrame:
    rows = [
        (
            one.tag.name,
            Fault(int(one.faulty["fault"].mode()[0])).label,
            moment(one.faulty.index[0]),
            _("The last row") if one.lasts else moment(one.faulty.index[-1]),
            len(one.faulty),
        )
        for one in instruments
    ]
    return pd.DataFrame(rows, columns=[_("Tag"), _("Finding"), _("From"), _("Until"), _("Rows")])


def losses_table(model: Model, checks: InputChecks, target: int) -> pd.DataFrame:
    """For each input, the costliest first: what vouches for it, and the error without it."""
    redundancy, unit = checks.redundancy, model.cleaner.targets[target].unit
    inputs, tags = model.cleaner.inputs, redundancy.regressors.tags
    rows = []
    for number, cost in enumerate(_costs(checks)[:, target]):
        column, lost = int(tags.searchsorted(number)), cost > checks.stand_ins.useless[target]
        vouched = redundancy.errors[column] < VOUCHED
        witnesses = redundancy.witnesses(column)[: _MOST_WITNESSES * vouched]
        rows.append(
            (
                inputs[number].name,
                ", ".join(inputs[one].name for one in witnesses) or _("Nothing"),
                np.hypot(model.usual_error(target), cost),
                _("No prediction") if lost or len(inputs) == 1 else _("Its estimate stands in"),
            )
        )
    error = titled(_("Typical error without it"), unit)
    table = pd.DataFrame(rows, columns=[_("Tag"), _("Vouched for by"), error, _("If it fails")])
    return table.sort_values(error, ascending=False, kind="stable")


def unvouched_sentences(model: Model, checks: InputChecks, target: int) -> Iterator[str]:
    usual, redundancy = model.usual_error(target), checks.redundancy
    errors = redundancy.errors[
        redundancy.regressors.tags.searchsorted(range(len(model.cleaner.inputs)))
    ]
    costs = _costs(checks)[:, target]
    blind = (errors >= VOUCHED) & (np.hypot(usual, costs) > _MATTERS * usual)
    if names := [model.cleaner.inputs[one].name for one in np.argsort(-costs) if blind[one]]:
        yield _(
            "No other tag can vouch for {tags}. A blank, stuck or absurd reading is noticed, but "
            "an offset or a drift goes straight into the prediction. Keep these instruments "
            "calibrated."
        ).format(tags=quoted(names))


def _costs(checks: InputChecks) -> Floats:
    """Tags by targets, for one tag lacking at a time."""
    tags = checks.redundancy.regressors.tags
    squares = checks.stand_ins.costs**2
    return np.sqrt(np.add.reduceat(squares, np.flatnonzero(np.diff(tags, prepend=-1))))
