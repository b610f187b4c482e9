"""What a model's errors say, in plain words. Advice leads to choices, so it reads no test row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.base.formatting import quantity
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.split import Part
from engine.data.tags import owners
from engine.model.doubts import model_doubts
from engine.model.model import Model
from engine.study.prepared import Prepared
from engine.training.fitting import Trace

_OVERFIT_RATIO = 1.5
_FLAT_SHARE = 0.2
_BIAS_SHARE = 0.5
_STREAK_CORRELATION = 0.7
_PATTERN_SHARE = 0.25
_STILL_FALLING = 0.05
_CHANCE = 25
"""A pattern must explain this many rows' worth of the error before chance is ruled out."""


@dataclass(frozen=True)
class Finding:
    title: str
    advice: str


def diagnose(
    prepared: Prepared, predicted: Floats, target: int, training_rmse: float, trace: Trace
) -> list[Finding]:
    rows = prepared.rows(Part.VALIDATION)
    measured, estimate = prepared.for_scoring.y[rows, target], predicted[rows, target]
    residual, unit = measured - estimate, prepared.cleaner.targets[target].unit
    if estimate.std() < _FLAT_SHARE * measured.std():
        return [
            Finding(
                _("The predictions are nearly flat"),
                _(
                    "They move less than a fifth as much as the measured values, so the inputs "
                    "explain little. Add tags that drive the target."
                ),
            )
        ]
    return [
        # Trees and blends fit their own rows closely by design, and have no size to reduce.
        *(_overfitting(residual, training_rmse, unit) if trace.hidden else []),
        *_bias(residual, unit),
        *([] if prepared.cleaner.independent else _streaks(residual)),
        *_patterns(residual, prepared.for_scoring.x[rows], prepared),
        *_unfinished_search(trace),
    ]


def report_on_test(model: Model, target: int) -> Iterator[Finding]:
    """A warning, with no advice on the model: tuning it to the test rows would spoil them."""
    tag, coverage = model.cleaner.targets[target], model.provenance.coverage[target]
    tested, usual = (
        model.provenance.metrics(tag.name, part).rmse for part in (Part.TEST, Part.VALIDATION)
    )
    for doubt in model_doubts(model):
        if doubt.target == target:
            yield Finding(
                _("Its predictions will be marked “caution”"),
                _(
                    "The reason: {reason}. The mark is lifted while lab values correct the model "
                    "and bear it out."
                ).format(reason=doubt.reason),
            )
    if tested > _OVERFIT_RATIO * usual:
        yield Finding(
            _("It did worse in its test than in validation"),
            _(
                "The error went from {usual} to {tested}, and {share:.0%} of the test rows are "
                "inside the 90% interval. The plant may be drifting. In service, feed it lab "
                "values, which correct a drift, and watch its health."
            ).format(
                usual=quantity(usual, tag.unit), tested=quantity(tested, tag.unit), share=coverage
            ),
        )


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _overfitting(residual: Floats, training_rmse: float, unit: str) -> Iterator[Finding]:
    if _rms(residual) > _OVERFIT_RATIO * training_rmse:
        yield Finding(
            _("It may be overfitting"),
            _(
                "The error is {training} on rows it learned from, but {validation} on validation "
                "rows. Either it has memorised its rows, or those rows differ. Try fewer hidden "
                "units, fewer inputs or a longer history."
            ).format(
                training=quantity(training_rmse, unit), validation=quantity(_rms(residual), unit)
            ),
        )


def _bias(residual: Floats, unit: str) -> Iterator[Finding]:
    bias = float(residual.mean())
    if abs(bias) > max(_BIAS_SHARE, 3 / np.sqrt(len(residual))) * _rms(residual):
        title = _("It reads low by {bias}") if bias > 0 else _("It reads high by {bias}")
        yield Finding(
            title.format(bias=quantity(abs(bias), unit)),
            _(
                "The validation errors lean one way, as after fouling, a new fuel or a "
                "recalibration. Train on a more recent period, or add the tag that changed."
            ),
        )


def _streaks(residual: Floats) -> Iterator[Finding]:
    centred = residual - residual.mean()
    if centred[1:] @ centred[:-1] > _STREAK_CORRELATION * (centred @ centred):
        yield Finding(
            _("The errors come in streaks"),
            _(
                "One row's error resembles the next, so something slow is unexplained: a delay, "
                "a drift or a missing tag. Look at the residuals over time."
            ),
        )


def _patterns(residual: Floats, x: Floats, prepared: Prepared) -> Iterator[Finding]:
    """The input along which a parabola explains most of the error."""
    centred = residual - residual.mean()

    def explained(column: Floats) -> float:
        powers = np.vander((column - column.mean()) / (column.std() or 1), 3)
        curve = powers @ np.linalg.lstsq(powers, centred)[0]
        return float(curve @ curve / (centred @ centred or 1))

    shares = [explained(column) for column in x.T]
    if max(shares) > max(_PATTERN_SHARE, _CHANCE / len(residual)):
        yield Finding(
            _("The errors follow “{tag}”").format(
                tag=owners(prepared.cleaner.inputs)[np.argmax(shares)].name
            ),
            _(
                "This tag accounts for {share:.0%} of the error's variation, so its effect is not "
                "fully learned. Try another method, or history that covers more of its range."
            ).format(share=max(shares)),
        )


def _unfinished_search(trace: Trace) -> Iterator[Finding]:
    errors = [point.error for point in trace.curve if point.phase == "search"]
    if len(errors) > 1:
        earlier = errors[-1 - max(1, len(errors) // 10)]
        if errors[-1] < (1 - _STILL_FALLING) * earlier:
            yield Finding(
                _("The search was still improving when it stopped"),
                _(
                    "Its error fell {share:.0%} in the last tenth of the iterations. More "
                    "iterations may give a better model."
                ).format(share=1 - errors[-1] / earlier),
            )
