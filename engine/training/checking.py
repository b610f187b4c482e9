"""A model's input checks, and what an error in each input would cost it."""

import numpy as np

from engine.base.arrays import in_runs
from engine.base.schema import Floats, Integers
from engine.data.split import Part
from engine.data.state import State
from engine.data.tags import tag_numbers
from engine.model.estimator import Estimator
from engine.model.input_checks import STANDARD_ERRORS, InputChecks, running_mean
from engine.model.jitter import Jitter
from engine.model.predictors.trees import TreePredictor
from engine.model.stand_ins import StandIns
from engine.study.cleaner import Signals
from engine.study.prepared import Prepared
from engine.study.redundancy import Redundancy
from engine.training.methods.boosting import Boosting, as_predictor

_FEWEST_ROWS = 100
_RAREST_RESIDUAL = 0.999
_CELLS_TO_TRY, _SLOW_ERROR = 30_000, 0.5
_NOTHING_LEFT = 0.9
"""Of the target's spread, which is the error of a guess."""
_LAG = 16
_LEAST_LASTING = 0.4
_TREES, _MOST_WITH_TREES, _MOST_COLUMNS_FOR_TREES = Boosting(trees=300), 3, 40
_WORTHWHILE = 0.9


def fit_checks(
    prepared: Prepared, estimator: Estimator, usual_errors: Floats
) -> InputChecks | None:
    """From rows whose inputs were all really read. None if those are too few to show anything."""
    signals, cleaner = prepared.for_training, prepared.cleaner
    rows: Integers = np.flatnonzero(
        signals.complete & ~prepared.stood_in & (prepared.part != Part.TEST)
    )
    if len(rows) < _FEWEST_ROWS:
        return None
    tags = tag_numbers(cleaner.inputs)
    redundancy, rows, residuals = Redundancy.fit(signals.x, signals.timeline, rows, tags)
    regressors, sample = redundancy.regressors, signals[rows]
    scores = regressors.scores(sample.x)
    # A forecast's own past is no instrument to be overruled: that it moves is the news.
    judged = np.array([not tag.states and tag not in cleaner.targets for tag in cleaner.inputs])[
        tags
    ]
    judged &= regressors.gain > 0
    limits = _limits(residuals, redundancy.errors)
    # A running mean is rid of the quick part of the error, but keeps what cross-validation found.
    means = running_mean(residuals, signals.timeline.excerpt(rows), State())
    slow = redundancy.errors**2 - residuals.var(axis=0) + means.var(axis=0)
    lasting_limits = _limits(means, np.sqrt(np.maximum(slow, means.var(axis=0))))
    few = in_runs(np.arange(len(rows)), int(np.clip(_CELLS_TO_TRY // len(tags), 64, 2000)))
    tried = Signals(signals.timeline.excerpt(rows[few]), sample.x[few], sample.y[few])
    # A stand-in's errors are mostly quick, and the model's filters calm those. An offset is slow.
    gains, quick = (
        _gains(estimator, tried, regressors.gain, errors)
        for errors in (_SLOW_ERROR * scores[few], residuals[few])
    )
    effects = (np.abs(gains) / usual_errors).max(axis=1)
    fading = np.sum(residuals[_LAG:] * residuals[:-_LAG], axis=0) / (
        np.sum(residuals**2, axis=0) + 1e-30
    )
    costly = np.argsort(-effects * redundancy.errors * judged)[:_MOST_WITH_TREES]
    return InputChecks(
        redundancy=redundancy,
        jitter=Jitter.fit(np.where(judged, scores, np.nan), signals.timeline.excerpt(rows)),
        stand_ins=StandIns(
            gains=gains,
            costs=np.abs(quick) * redundancy.errors[:, None],
            useless=_NOTHING_LEFT * prepared.target_spread,
            fading=fading.clip(0, 1) ** (1 / _LAG),
            trees=_trees(scores, residuals, costly[judged[costly]], tags)
            if cleaner.independent
            else {},
        ),
        limits=limits * judged,
        lasting=np.maximum(lasting_limits / (limits + 1e-30), _LEAST_LASTING),
        harmless=1 / np.maximum(effects, 1),
    )


def _limits(residuals: Floats, errors: Floats) -> Floats:
    seen = np.quantile(np.abs(residuals), _RAREST_RESIDUAL, axis=0)
    return np.maximum(STANDARD_ERRORS * errors, seen)


def _gains(estimator: Estimator, signals: Signals, gain: Floats, errors: Floats) -> Floats:
    """Inputs by targets: the estimate's RMS change over that of each column of `errors`, which
    are in standard scores and are tried one at a time.
    """
    healthy, gains = estimator.estimate(signals.x, signals.timeline).mean, []
    for column, error in enumerate(errors.T):
        x = signals.x.copy()
        x[:, column] -= error / (gain[column] or np.inf)
        change = healthy - estimator.estimate(x, signals.timeline).mean
        size = np.sqrt(np.sum(change**2, axis=0) / (error @ error + 1e-30))
        gains.append(np.copysign(size, error @ change))
    return np.array(gains)


def _trees(
    scores: Floats, residuals: Floats, columns: Integers, tags: Integers
) -> dict[int, TreePredictor]:
    """Separate samples have no averages to go by, but often come in clusters that trees find."""
    found, cut, rng = {}, len(scores) * 4 // 5, np.random.default_rng(0)
    for column in columns.tolist() if 1 < len(tags) <= _MOST_COLUMNS_FOR_TREES else []:
        others, left = scores * (tags != tags[column]), residuals[:, column]
        trees = as_predictor([_TREES.grow(others[:cut], left[:cut], rng)])
        missed = left[cut:] - trees.predict(others[cut:])[:, 0]
        if missed @ missed < _WORTHWHILE * (left[cut:] @ left[cut:]):
            found[column] = trees
    return found
