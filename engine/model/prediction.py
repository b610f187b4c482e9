"""The one path from raw rows to results: a step from (state, rows) to (state, results).

A whole file is one step from an empty state. Cut into pieces, it gives the same results.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.errors import InputError
from engine.base.formatting import duration
from engine.base.language import _
from engine.base.schema import Mask
from engine.data.gaps import ahead
from engine.data.ordering import late_rows, rows_seen, time_reached
from engine.data.state import State
from engine.data.table import Table
from engine.data.tags import encode
from engine.data.timeline import Timeline, gaps_between, positions
from engine.model.arrivals import PROMPT, Arrivals, arrivals_of
from engine.model.calibration import NORMAL_90, Band
from engine.model.doubts import Doubt, qualify
from engine.model.false_stops import without_false_stops
from engine.model.input_checks import Checked
from engine.model.matching import by_model_names
from engine.model.missing_rows import gap_errors
from engine.model.model import Model
from engine.model.result import Prediction, Results
from engine.model.trust import judge
from engine.study.cleaner import Screened, Signals
from engine.study.recipe import Rule

_COARSEST = 3.5
"""Of the history's interval. Filters follow the clock, but cannot recover what was not sampled."""
_FEWEST_GAPS, _FEWEST_AFTER_OTHERS, _NEARLY_ALL = 3, 30, 0.9


def predict(model: Model, table: Table) -> Prediction:
    return advance(model, State(), by_model_names(model, table))[1]


def advance(
    model: Model, state: State, shift: Table, doubts: Sequence[Doubt] = ()
) -> tuple[State, Prediction]:
    """One result for each row, in the shift's order. The shift is under the model's names.

    The state that is given stays as it is. Rows without a time, and rows older than that state,
    are predicted on their own and leave no trace in the new one.
    """
    _check_times(model, state, shift)
    model.cleaner.check_turnarounds(shift)
    after, position = state.copy(), positions(shift)
    timeless, late = np.isnan(position), late_rows(shift, state)
    results = Results.blank(len(shift), model)
    for rows, memory, doubt in (
        (~(timeless | late), State() if model.cleaner.independent else after, ""),
        (timeless, State(), ""),
        (late, State(), _("it came after later rows, so it lacks its history")),
    ):
        if rows.any():
            part = shift if rows.all() else shift.take(rows)
            results[rows] = _step(model, memory, part, doubt, doubts)
    return after, Prediction(model, shift, results, rows_seen(state))


def _step(model: Model, state: State, shift: Table, doubt: str, doubts: Sequence[Doubt]) -> Results:
    cleaner = model.cleaner
    screened = cleaner.screen(without_false_stops(model, shift), state)
    timeline, known = screened.timeline, cleaner.known_times(shift, screened, state)
    arrivals = arrivals_of(known, screened.position, timeline, state)
    signals = cleaner.finish(screened, state)
    checked = _check(model, screened, signals, state.part("checks"))
    signals = replace(signals, x=checked.x)
    # A forecast has the measurements among its inputs already, and its outcomes lie ahead.
    usable = np.full_like(signals.y, np.nan) if cleaner.horizon else signals.y
    unknown = gap_errors(model, signals.x, signals.timeline, state.part("missing rows"))
    bands, novelty = model.calibrated.bands(
        signals, usable, state, checked.cost, unknown, screened.readings.late, arrivals
    )
    screened, leapt = _review_leaps(model, shift, screened, bands)
    leapt = arrivals.move("leapt", leapt, False)
    leapt = arrivals.rows(leapt) | arrivals.announced(leapt)
    verdict = judge(
        model, screened, signals, checked.faults, bands, novelty, leapt, state.part("trust"), doubt
    )
    raw, corrected, half_width, _warming_up, rejected, _stuck, _refused, ignored = (
        np.array(column).T for column in zip(*bands, strict=True)
    )
    measured, entries = screened.readings.measured, arrivals.timeline(timeline)
    rejected |= (impossible := screened.marks[:, -len(bands) :] == Rule.LIMITS)
    possible = arrivals.move("possible", np.where(impossible, np.nan, measured))
    believed = arrivals.newest(np.where(ignored, np.nan, possible), timeline)
    last = state.latest("measured", believed.copy(), entries)
    if cleaner.horizon:  # A row's outcome is another row's measurement.
        measured, rejected = ahead(believed, timeline, cleaner.horizon), np.zeros_like(rejected)
    else:
        last = state.previous("measured before", last, entries)
    results = Results(
        *verdict,
        raw,
        corrected,
        # A doubt only widens: a measurement shows the error of the reading that was used.
        np.hypot(half_width, NORMAL_90 * checked.doubt),
        measured,
        arrivals.rows(last),
        rejected,
        checked.faults,
        checked.estimates.astype(np.float32),
    )
    results = _qualified(model, results, arrivals, entries, state.part("doubts"), doubts)
    return results[np.argsort(screened.order)]


def _qualified(
    model: Model,
    results: Results,
    arrivals: Arrivals,
    entries: Timeline,
    state: State,
    doubts: Sequence[Doubt],
) -> Results:
    """A late result raises or lifts a doubt when it arrives, by its sample's own interval."""
    if arrivals is PROMPT:
        return qualify(model, results, entries, state, doubts)
    as_known = replace(
        Results(*map(arrivals.fill, vars(results).values())),
        corrected=arrivals.copy("corrected", results.corrected),
        half_width=arrivals.copy("half width", results.half_width),
        measured=arrivals.move("measured", results.measured),
    )
    qualified = vars(qualify(model, as_known, entries, state, doubts))
    return replace(Results(*map(arrivals.rows, qualified.values())), measured=results.measured)


def _review_leaps(
    model: Model, shift: Table, screened: Screened, bands: Sequence[Band]
) -> tuple[Screened, Mask]:
    """Where the history had no analyser checks, a leap that is not to zero may well be real.

    One that the inputs explain is a measurement after all. The mask is of the others.
    """
    cleaner, (measured, marks, _late) = model.cleaner, screened.readings
    leapt = marks == Rule.TEST_GAS
    if cleaner.horizon or not leapt.any():
        return screened, np.zeros_like(leapt)
    read = encode(cleaner.targets, shift.values, screened.order)
    for at, recording in enumerate(cleaner.recordings):
        leapt[:, at] &= not recording.leaps or ~recording.leaps.surely_gas(read[:, at])
    expected = np.column_stack([band.corrected for band in bands])
    real = leapt & (np.abs(read - expected) <= np.column_stack([one.half_width for one in bands]))
    readings = screened.readings._replace(
        measured=np.where(real, read, measured), marks=np.where(real, Rule.KEPT, marks)
    )
    return replace(screened, readings=readings), leapt & ~real


def _check(model: Model, screened: Screened, signals: Signals, state: State) -> Checked:
    x = signals.x
    if not model.checks:
        free = np.zeros_like(signals.y)
        return Checked(x, np.zeros(x.shape, np.int8), np.full(x.shape, np.nan), free, free)
    checked = model.checks.check(x, screened.marks[:, : x.shape[1]] == 0, signals.timeline, state)
    if model.cleaner.recipe.fill == "drop":
        checked.x[~signals.complete] = np.nan
    return checked


def _check_times(model: Model, state: State, shift: Table) -> None:
    """A model with delays counts them in time, so it must be able to tell the shift's."""
    had_times, step = not np.isnan(time_reached(state)), model.cleaner.step
    if len(shift) and (had_times if shift.time is None else rows_seen(state)):
        raise InputError(_("Some rows have times and others none. Give a time in all, or in none."))
    if step is None or not model.calibrated.estimator.remembers:
        return
    if shift.time is None and len(shift) + rows_seen(state) > 1:
        raise InputError(
            _("This model follows delays in time, but the file has no time column. Add one.")
        )
    # Some long gaps are outages, and say nothing of the interval.
    fewest = _FEWEST_AFTER_OTHERS if had_times else _FEWEST_GAPS
    gaps = gaps_between(positions(shift)) / 1000 if len(shift) > fewest else np.empty(0)
    if len(gaps) >= fewest and np.mean(gaps > _COARSEST * step) >= _NEARLY_ALL:
        raise InputError(
            _(
                "The file has a row every {found}, but this model learned its delays from a row "
                "every {step}. Export the shift at that interval."
            ).format(found=duration(float(np.median(gaps))), step=duration(step))
        )
