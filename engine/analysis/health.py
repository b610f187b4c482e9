"""Whether a model still fits its plant, from its errors and its inputs over many shifts."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from engine.base.formatting import place, quantity
from engine.base.language import _
from engine.data.tags import Tag

# In units of the model's usual error. With these, a bias of 1.5 is called after six periods,
# while unbiased periods, even of one measurement each, raise a false alarm once in some hundreds.
_SLACK, ALARM, _LARGEST_STEP = 0.5, 5.0, 3.0
_GROSS_BIAS, _WIDER_SCATTER = 3.0, 2.0
_MOSTLY_UNFAMILIAR = 0.5
_PERIOD_ROWS = 480
_RECENT_PERIODS = 3
_FEWEST_FOR_SCATTER = 10
_FEWEST_IN_A_ROW = 3
_FRESH_FOR, _FRESH_FOR_PERIODS = pd.Timedelta(days=7), 21


class HealthState(StrEnum):
    HEALTHY = "healthy"
    UNVERIFIED = "unverified"
    BIASED = "biased"
    RETRAIN = "retrain"

    @property
    def label(self) -> str:
        labels = (_("Healthy"), _("Unverified"), _("Biased"), _("Needs retraining"))
        return dict(zip(HealthState, labels, strict=True))[self]

    @property
    def alarming(self) -> bool:
        return self in (HealthState.BIASED, HealthState.RETRAIN)


@dataclass(frozen=True)
class Health:
    state: HealthState
    evidence: str
    periods: pd.DataFrame
    """For each: its `end`, `bias`, `rmse`, `unfamiliar` share, and the `cusum` so far."""
    recent_rmse: float | None
    recent_bias: float
    doubtful: bool = False
    """Not alarming for want of lasting evidence, but lately far off, `blind` or `incomplete`."""
    blind: bool = False
    """Most of the newest shift cannot be judged, because of faulty inputs."""
    incomplete: bool = False
    """Its only doubt is that some of its shifts could not be read."""


def lasting(ignored: pd.Series, shift: pd.Series) -> pd.Series:
    """Of measurements in time order: the ignored ones that are too many to be slips.

    They come several in a row, and are the most of their shift.
    """
    run = ignored.groupby((ignored != ignored.shift()).cumsum().to_numpy()).transform("size")
    share = ignored.groupby(shift.to_numpy()).transform("mean")
    return ignored & (run >= _FEWEST_IN_A_ROW) & (share > 0.5)


def assess(rows: pd.DataFrame, tag: Tag, usual_error: float) -> Health:
    """`rows` are predicted rows in time order, with the `shift` that each came from, its `moment`,
    the `residual` of the model alone (NaN if not to be judged), whether its measurement was
    `ignored`, and whether it was `unfamiliar`.

    A two-sided CUSUM runs over the mean residuals of periods: a shift, or 480 rows of a long one.
    Single rows would not do, since their errors come in runs.
    """
    shift = (rows["shift"] != rows["shift"].shift()).cumsum()
    measured, residual = rows["residual"].notna().to_numpy(), rows["residual"].to_numpy(copy=True)
    ignored = rows["ignored"][measured]
    residual[np.flatnonzero(measured)[ignored & ~lasting(ignored, shift[measured])]] = np.nan
    rows = rows.assign(residual=residual)
    period = ((rows.groupby(shift).cumcount() % _PERIOD_ROWS) == 0).cumsum()
    periods = (
        rows.assign(square=rows["residual"] ** 2)
        .groupby(period)
        .agg(
            end=("moment", "last"),
            bias=("residual", "mean"),
            rmse=("square", "mean"),
            unfamiliar=("unfamiliar", "mean"),
        )
    )
    periods = periods.assign(
        rmse=periods["rmse"] ** 0.5, cusum=_cusum(periods["bias"] / usual_error)
    )
    judged = periods.dropna()["end"][-_RECENT_PERIODS:]
    lately = [
        at for at, end in judged.items() if not _is_old(end, periods["end"][: judged.index[-1]])
    ]
    recent = rows["residual"][period.isin(lately)].dropna()
    state, evidence = _verdict(periods, recent, tag, usual_error)
    if recent.empty:
        return Health(state, evidence, periods, None, 0)
    rmse = np.sqrt((recent**2).mean())
    doubtful = not state.alarming and rmse > _WIDER_SCATTER * usual_error
    newest = rows["moment"][rows["residual"].notna()].iloc[-1]
    if not state.alarming and _is_old(newest, periods["end"]):
        sentence = _("No measurement has come in since {when}. Until then: {evidence}")
        state = HealthState.UNVERIFIED
        evidence = sentence.format(when=place(newest), evidence=evidence)
    return Health(state, evidence, periods, rmse, recent.mean(), doubtful)


def _is_old(measured: pd.Timestamp | int, ends: pd.Series) -> bool:
    """Beside the newest row, so that a record from the past is judged as it then stood."""
    if isinstance(measured, pd.Timestamp):
        return bool(ends.max() - measured > _FRESH_FOR)
    return bool((ends > measured).sum() > _FRESH_FOR_PERIODS)


def _cusum(biases: pd.Series) -> list[float]:
    """Each step is clipped, so one bad period raises no alarm; so is the sum, so that it clears."""
    up, down, sums = 0.0, 0.0, []
    for bias in biases.clip(-_LARGEST_STEP, _LARGEST_STEP):
        if not np.isnan(bias):
            up = min(max(0, up + bias - _SLACK), 2 * ALARM)
            down = min(max(0, down - bias - _SLACK), 2 * ALARM)
        sums.append(max(up, down))
    return sums


def _verdict(
    periods: pd.DataFrame, recent: pd.Series, tag: Tag, usual_error: float
) -> tuple[HealthState, str]:
    facts = {
        "usual": quantity(usual_error, tag.unit),
        "bias": quantity(abs(recent.mean()), tag.unit),
        "scatter": quantity(recent.std(), tag.unit),
        "rmse": quantity(np.sqrt((recent**2).mean()), tag.unit),
    }
    settled = len(periods) >= _RECENT_PERIODS
    unfamiliar = periods["unfamiliar"][-_RECENT_PERIODS:]
    if settled and unfamiliar.min() > _MOSTLY_UNFAMILIAR:
        sentence = _("{share:.0%} of the recent rows are unlike those that it learned from.")
        return HealthState.RETRAIN, sentence.format(share=unfamiliar.mean())
    if recent.empty:
        return HealthState.UNVERIFIED, _(
            "No measurement has come in, so only its inputs are being watched."
        )
    wide = periods["rmse"].dropna()[-_RECENT_PERIODS:].min() > _WIDER_SCATTER * usual_error
    scattered = len(recent) >= _FEWEST_FOR_SCATTER and recent.std() > _WIDER_SCATTER * usual_error
    if settled and wide and scattered:
        sentence = _("Its errors now scatter by {scatter}, against a usual error of {usual}.")
        return HealthState.RETRAIN, sentence.format(**facts)
    if periods["cusum"].iloc[-1] > ALARM and abs(recent.mean()) > _SLACK * usual_error:
        sentence = (
            _("It keeps reading low, lately by {bias}, against a usual error of {usual}.")
            if recent.mean() > 0
            else _("It keeps reading high, lately by {bias}, against a usual error of {usual}.")
        )
        gross = abs(recent.mean()) > _GROSS_BIAS * usual_error
        return HealthState.RETRAIN if gross else HealthState.BIASED, sentence.format(**facts)
    sentence = _("Its recent error is {rmse}, against a usual {usual}, with no lasting bias.")
    if np.sqrt((recent**2).mean()) > _WIDER_SCATTER * usual_error:
        sentence = _("Its recent error is {rmse}, against a usual {usual}. That may yet pass.")
    return HealthState.HEALTHY, sentence.format(**facts)
