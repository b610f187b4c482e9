"""A shift's level and its time outside the limits, in sentences and tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from engine.analysis.figures import KINDS, Answer, Figures, Kind
from engine.base.formatting import hours_and_minutes, moment, quantity
from engine.base.language import _
from stoker.reports.delays import span


def figures_statement(answer: Answer, target: int) -> str:
    figures, estimate = Figures.of(answer, target), answer.prediction.estimates[target]
    unit, cleaner = estimate.tag.unit, answer.prediction.model.cleaner
    predicted = estimate.predicted[~np.isnan(estimate.predicted)]
    average = np.nan_to_num(figures.average(), nan=predicted.mean())
    levels = average, predicted.min(), predicted.max()
    mean, low, high = (quantity(float(level), unit, digits=4) for level in levels)
    level = _("{mean} on average, from {low} to {high}.").format(mean=mean, low=low, high=high)
    ahead = _("Forecast {ahead} ahead.").format(ahead=span(cleaner.horizon, cleaner.step))
    sentences = (
        ahead * estimate.forecast,
        f"{low}." if low == high else level,
        alarm_statement(figures, unit),
    )
    return " ".join(filter(None, sentences))


def alarm_statement(figures: Figures, unit: str) -> str:
    """What was measured comes first."""
    if not figures.has_limits:
        return ""
    outside = {kind: figures.outside(kind) for kind in KINDS}
    measured = _("The measurements were outside the limits for {time}, with a peak of {peak}.")
    if not figures.measured_throughout():
        measured = _("{outside:,} of {count:,} measurements were outside the limits, up to {peak}.")
    wordings: dict[Kind, tuple[str, str]] = {
        "measured": (
            measured,
            _("The measurements stayed within the limits.") * outside["ignored"].empty,
        ),
        "ignored": (
            _("Ignored or held readings were outside the limits for {time}, up to {peak}."),
            "",
        ),
        "predicted": (
            _("The prediction was outside the limits for {time}, with a peak of {peak}."),
            _("The prediction stayed within the limits."),
        ),
    }
    sentences = []
    for kind, (broken, kept) in wordings.items():
        count = figures.values[kind]["clock"].nunique()
        if len(rows := outside[kind]):
            peak = quantity(rows["value"].iloc[rows["excess"].argmax()], unit, digits=4)
            time, number = _lasting(rows["length"].sum(), figures), rows["clock"].nunique()
            sentences.append(broken.format(time=time, peak=peak, outside=number, count=count))
        elif count and kept:
            sentences.append(kept)
    return " ".join(sentences)


def shifts_table(answer: Answer, target: int, hours: Sequence[int] | None) -> pd.DataFrame:
    """A row for each working shift in the file; without `hours`, one for the whole."""
    figures = Figures.of(answer, target)
    shifts, unit = figures.by_shift(hours), _length_unit(figures)
    titles = {"average": _("Average"), "actual": _("Actual"), "expected": _("Expected")}
    if figures.has_limits:
        titles["measured outside"] = _("Measured outside ({unit})").format(
            unit=unit if figures.measured_throughout() else _("samples")
        )
        if shifts["ignored outside"].any():
            titles["ignored outside"] = _("Ignored outside ({unit})").format(unit=unit)
        titles["predicted outside"] = _("Predicted outside ({unit})").format(unit=unit)
    titles["ok"] = _("Rows ok (%)")
    table = shifts[list(titles)].rename(columns=titles).dropna(axis=1, how="all")
    timed = isinstance(shifts.index, pd.DatetimeIndex)
    table.insert(
        0, _("Shift"), [moment(at) if timed else _("The whole file") for at in table.index]
    )
    return table


def compare_shifts(answers: Mapping[str, Answer], target: int) -> pd.DataFrame:
    tables = [
        shifts_table(one, target, None).assign(**{_("Shift"): name})
        for name, one in answers.items()
    ]
    return pd.concat(tables)


def worst_table(answer: Answer, target: int) -> pd.DataFrame:
    """As measured, where an analyser shows any."""
    figures = Figures.of(answer, target)
    title, worst = _("Worst measured, from"), figures.worst_periods("measured")
    if worst.empty or not figures.measured_throughout():
        title, worst = _("Worst predicted, from"), figures.worst_periods("predicted")
    return pd.DataFrame(
        {
            title: [moment(start) for start in worst["start"]],
            _("Lasting ({unit})").format(unit=_length_unit(figures)): worst["length"].to_numpy(),
            _("Peak"): worst["peak"].to_numpy(),
        }
    )


def _length_unit(figures: Figures) -> str:
    return _("hours") if figures.step else _("rows")


def _lasting(length: float, figures: Figures) -> str:
    return hours_and_minutes(3600 * length) if figures.step else span(length, None)
