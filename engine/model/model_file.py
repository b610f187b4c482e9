"""The .stoker file: a model in an archive, with the number of its format."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.state import State
from engine.data.table import Source, Table
from engine.model.archive import pack, unpack
from engine.model.model import Model
from engine.model.prediction import advance

FORMAT = 2
"""What format 2 added has defaults, under which a model of format 1 predicts as it did."""
_MOST_BYTES = 200_000_000
_KINDS = ("float32", "float64", "int32", "int64")
_MOST_STEPS = 10**7
# The square of anything larger overflows.
_LARGEST = 1e150


def dump_model(model: Model) -> bytes:
    arrays: dict[str, Any] = {}
    description = {"format": FORMAT, "model": model.model_dump(mode="json", context=arrays)}
    return pack(description, arrays)


def load_model(source: Source) -> Model:
    try:
        description, arrays = unpack(source.content, _MOST_BYTES)
        if description["format"] > FORMAT:
            raise InputError(
                _("“{file}” comes from a newer Stoker. Upgrade Stoker to open it.").format(
                    file=source.name
                )
            )
        with np.errstate(all="ignore"):
            _check_arrays(arrays.values())
            model = Model.model_validate(description["model"], context=arrays)
            _check_numbers(model)
            _try_out(model)
        return model
    except InputError:
        raise
    # Damage surfaces as errors of zip, zlib, JSON, NumPy's header parser and any step of the trial.
    except Exception as error:
        raise InputError(
            _("“{file}” is damaged or is not a Stoker model. Download or train it again.").format(
                file=source.name
            )
        ) from error


def _check_arrays(arrays: Iterable[NDArray[Any]]) -> None:
    for array in arrays:
        if array.dtype.name not in _KINDS or not np.isfinite(array).all():
            raise ValueError("an array holds something other than finite numbers")


def _check_numbers(model: Model) -> None:
    """Those that would not spoil the trial, but some other shift."""
    cleaner, calibrated = model.cleaner, model.calibrated
    known, scores = calibrated.familiarity, [score.metrics for score in model.provenance.scores]
    positive = [known.limit, *known.variances, *calibrated.patience, *(one.rows for one in scores)]
    not_negative = [*(known.high - known.low), *known.gain, *(one.rmse for one in scores)]
    for one in calibrated.calibrations:
        positive += [one.spread, one.usual_disagreement, one.residual.noise, *one.quantiles]
        not_negative += [
            *one.cold_start,
            *one.residual.variances,
            one.plausible[1] - one.plausible[0],
        ]
    if checks := model.checks:
        positive += [
            *checks.redundancy.errors,
            *checks.redundancy.penalties,
            *checks.stand_ins.useless,
        ]
        not_negative += [
            *checks.limits,
            *checks.harmless,
            *checks.jitter.usual,
            *checks.stand_ins.costs.ravel(),
            *checks.stand_ins.fading,
            *(1 - checks.stand_ins.fading),
        ]
    stages = (
        one
        for ensemble in calibrated.estimator.ensembles
        if ensemble.features
        for one in ensemble.features.stages
    )
    for low, high in (stage.products.limits for stage in stages if stage.products):
        not_negative += [*(high - low)]
    if np.min(positive) <= 0 or np.min(not_negative) < 0 or np.max(not_negative) > _LARGEST:
        raise ValueError("a size is out of range")
    if not 0 <= cleaner.horizon <= _MOST_STEPS or (
        cleaner.step is not None and cleaner.step < 1e-4
    ):
        raise ValueError("the step or the horizon is out of range")
    if any(tag.states for tag in cleaner.targets):
        raise ValueError("a target is text")


def _try_out(model: Model) -> None:
    """Predict three typical rows the way a shift is predicted."""
    cleaner = model.cleaner
    typical = {
        tag.name: tag.states[0] if tag.states else model.typical(tag) or 0.0
        for tag in (*cleaner.targets, *cleaner.needed)
    }
    time = pd.Series(pd.date_range("2024", periods=3, freq=pd.Timedelta(seconds=cleaner.step or 1)))
    try:
        advance(model, State(), Table(pd.DataFrame(typical, range(3)), time.rename("Time")))[
            1
        ].frame()
    except InputError as error:
        raise ValueError("the trial is refused") from error
