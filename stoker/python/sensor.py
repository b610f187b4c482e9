"""Any of Stoker's methods as a scikit-learn regressor."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from joblib import parallel_config
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.options import check_known, given, seconds_in
from engine.model.model import Model
from engine.model.model_file import dump_model, load_model
from engine.model.prediction import predict
from engine.reading import read_shift
from engine.study.preparation import prepare
from stoker import files
from stoker.python.reading import (
    File,
    Rows,
    check_paired,
    history_of,
    read_with,
    shift_of,
    targets_of,
)
from stoker.python.stream import Stream
from stoker.reports.summaries import doubt_sentences
from stoker.reports.targets import about_targets
from stoker.training.options import (
    RECIPE,
    SPLIT,
    ByTag,
    define_plan,
    define_study,
    lab_delay_remarks,
    method_options,
)
from stoker.training.run import one_thread, processes_for, refit_remarks, train

LabDelay = str | timedelta | None
"""From a sample to its result, as in "4h", for values without a result time."""


class SoftSensor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters are the options of `stoker train`, and give the same model.

    `settings` are its other options, such as `effort="quick"`, `hidden=12` or `fill_rows=3`.
    """

    model_: Model
    remarks_: list[str]
    """What was left out or ignored in training, and why; and any doubt from the test."""

    def __init__(
        self,
        method: str = "auto",
        *,
        exclude: str | Sequence[str] = (),
        include: str | Sequence[str] = (),
        order: Literal["time", "shuffled"] = "time",
        running: ByTag = (),
        limit: ByTag = (),
        bound: ByTag = (),
        delay: ByTag = (),
        horizon: int = 0,
        lab_delay: LabDelay = None,
        repeats: int = 1,
        seed: int = 0,
        refit: bool = True,
        jobs: int | None = None,
        **settings: Any,
    ) -> None:
        self.method, self.exclude, self.include, self.order = method, exclude, include, order
        self.running, self.limit, self.delay, self.horizon = running, limit, delay, horizon
        self.repeats, self.seed, self.refit, self.jobs = repeats, seed, refit, jobs
        self.bound, self.lab_delay, self._settings = bound, lab_delay, settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._settings

    def set_params(self, **params: Any) -> Self:
        named = self._get_param_names()
        self._settings = self._settings | {key: params[key] for key in params if key not in named}
        return super().set_params(**{key: params[key] for key in params if key in named})

    def fit(self, X: Rows, y: Rows) -> Self:
        """`X` may hold a time column, text and gaps. `y` is blank where nothing was measured."""
        check_known(self._settings, SPLIT | RECIPE | method_options())
        remarks: list[str] = []
        table, targets = history_of(X, y, forecast=bool(self.horizon))
        options = self.get_params() | {"target": targets}
        plan = define_plan(options, remarks.append)
        with one_thread(), parallel_config(n_jobs=processes_for(plan, self.jobs)):
            prepared = prepare(table, define_study(table, options, remarks.append))
            remarks += [f"{one.title}. {one.advice}" for one in about_targets(prepared)]
            remarks += lab_delay_remarks(prepared.cleaner)
            run = train(table, [], prepared, plan)
        remarks += [*doubt_sentences(run.model), *refit_remarks(plan, run.model)]
        self.model_, self.remarks_ = run.model, remarks
        return self

    def predict(self, X: Rows, *, lab_delay: LabDelay = None) -> NDArray[np.float64]:
        """A value for each row, or a column for each of several targets. NaN: no prediction.

        `result` says how far each can be trusted.
        """
        model = self._model.with_lab_delay(seconds_in(lab_delay))
        predicted = predict(model, shift_of(X, model)).results.corrected
        return np.array(predicted if predicted.shape[1] > 1 else predicted[:, 0], np.float64)

    def result(self, rows: Rows, *, lab_delay: LabDelay = None) -> pd.DataFrame:
        """The columns of `stoker predict`: each prediction with its interval, status and reason."""
        return self.stream(lab_delay=lab_delay).feed(rows)

    def score(self, X: Rows, y: Rows, sample_weight: Any = None) -> float:
        """R², on the rows that are both measured and predicted."""
        check_paired(X, y)
        results = predict(self._model, shift_of(X, self._model)).results
        measured = results.measured if self._model.cleaner.horizon else targets_of(y, self._model)
        rows = ~np.isnan(measured + results.corrected).any(axis=1)
        if not rows.any():
            raise InputError(_("No row is both measured and predicted, so there is no score."))
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(r2_score(measured[rows], results.corrected[rows], sample_weight=weights))

    def stream(self, state: File | None = None, *, lab_delay: LabDelay = None) -> Stream:
        """For rows that come in pieces. It goes on from a `state` that `Stream.save` wrote."""
        return Stream(self._model.with_lab_delay(seconds_in(lab_delay)), state)

    def read(
        self, *files: File, sheet: str | Sequence[str] = (), **corrections: Any
    ) -> pd.DataFrame:
        """As `stoker.read`, but where a short file is ambiguous, as the history was read."""
        memory = self._model.reading
        return read_with(
            lambda sources, options: read_shift(sources, memory, options), files, sheet, corrections
        )

    def save(self, file: File) -> None:
        files.save(Path(file), dump_model(self._model))

    @property
    def scores_(self) -> pd.DataFrame:
        """By target and part, from before the refit."""
        scores = self._model.provenance.scores
        index = pd.MultiIndex.from_tuples(
            [(one.target, one.part.key) for one in scores], names=["target", "part"]
        )
        return pd.DataFrame([dict(one.metrics) for one in scores], index)

    @property
    def _model(self) -> Model:
        check_is_fitted(self)
        return self.model_.with_lab_delay(seconds_in(self.lab_delay))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.multi_output = True
        return tags


def load(file: File) -> SoftSensor:
    """A model from the pages, the command line or `SoftSensor.save`.

    Its parameters are as the model was trained, but for delays that were set by hand.
    """
    model = load_model(files.load(Path(file)))
    origin, cleaner = model.provenance, model.cleaner
    used = [tag.name for tag in cleaner.inputs if tag not in cleaner.targets]
    recipe, known = cleaner.recipe, {tag.name for tag in (*cleaner.needed, *cleaner.targets)}
    delays = set(cleaner.lab_delays)
    sensor = SoftSensor(
        origin.method.lower(),
        exclude=[tag for tag in model.reading.tags if tag not in known],
        include=used,
        order=origin.split.order,
        running={one.tag: one.states or (one.low, one.high) for one in recipe.running} or "always",
        limit={one.tag: (one.low, one.high) for one in recipe.limits},
        bound={one.tag: (one.low, one.high) for one in recipe.bounds},
        horizon=cleaner.horizon,
        lab_delay=timedelta(seconds=delays.pop()) if len(delays) == 1 else None,
        seed=origin.seed,
        refit=origin.refitted,
        shares=origin.split.shares,
    ).set_params(**given(dict(recipe), RECIPE) | origin.settings)
    sensor.model_, sensor.remarks_ = model, doubt_sentences(model)
    return sensor
