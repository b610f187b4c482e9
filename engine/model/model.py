"""All that prediction needs, from raw tags to engineering units."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from engine.base.schema import Frozen
from engine.data.split import Part, Split
from engine.data.tags import Tag
from engine.data.timeline import Timeline
from engine.model.calibrated import CalibratedEstimator
from engine.model.input_checks import InputChecks
from engine.model.metrics import Metrics, Score
from engine.reading import Remembered
from engine.study.cleaner import Cleaner, Signals

Setting = bool | int | float | str | None


class Provenance(Frozen):
    """Where a model came from, for whoever has to defend it."""

    method: str
    settings: dict[str, Setting]
    seed: int
    files: tuple[str, ...]
    period: tuple[datetime, datetime] | None
    split: Split
    scores: tuple[Score, ...]
    coverage: tuple[float, ...]
    """For each target, the share of test rows inside their interval, without lab values.

    If the refit started from the newest level, this is from the test repeated at that level.
    """
    refitted: bool
    """The test rows were learned from too. Scores and coverage are those from before that."""
    trained_on: date

    def metrics(self, target: str, part: Part) -> Metrics:
        return {(score.target, score.part): score.metrics for score in self.scores}[target, part]


class Model(Frozen):
    reading: Remembered
    cleaner: Cleaner
    calibrated: CalibratedEstimator = Field(alias="outlook")
    provenance: Provenance
    checks: InputChecks | None = None
    """None in a model of format 1, or of very few rows."""
    usual_errors: tuple[Annotated[float, Field(ge=0, le=1e150)], ...] = ()
    """For each target. Empty in an earlier release's model, whose scores must serve."""

    def with_units(self, units: Mapping[str, str]) -> Self:
        """For showing targets whose history named no unit."""
        targets = tuple(
            tag.model_copy(update={"unit": tag.unit or units.get(tag.name, "")})
            for tag in self.cleaner.targets
        )
        return self.model_copy(
            update={"cleaner": self.cleaner.model_copy(update={"targets": targets})}
        )

    def with_lab_delay(self, seconds: float | None) -> Self:
        """For values without a result time. None keeps the turnaround that it was trained with."""
        if seconds is None:
            return self
        delays = (seconds,) * len(self.cleaner.targets) if seconds else ()
        return self.model_copy(
            update={"cleaner": self.cleaner.model_copy(update={"lab_delays": delays})}
        )

    def typical(self, tag: Tag) -> float | None:
        """A numeric input's training mean, rounded."""
        if tag not in self.cleaner.inputs:
            return None
        return float(f"{self.calibrated.familiarity.centre[self.cleaner.column_of(tag.name)]:.4g}")

    def usual_error(self, target: int) -> float:
        """The yardstick for drift and advice: the validation RMSE, less steps and stand-ins."""
        scored = self.provenance.metrics(self.cleaner.targets[target].name, Part.VALIDATION)
        error = self.usual_errors[target] if self.usual_errors else scored.rmse
        return max(error, 1e-9 * self.calibrated.calibrations[target].spread)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        """Try the whole on two rows, which finds any array that does not fit its neighbours."""
        known, targets = self.calibrated.familiarity, self.cleaner.targets
        x = np.array([known.low, known.high])
        y = np.array(
            [[one.centre + step for one in self.calibrated.calibrations] for step in (0, 1)]
        )
        if (x.shape[1] + y.shape[1], y.shape[1]) != (len(self.cleaner.columns), len(targets)):
            raise ValueError("the arrays do not fit the tags")
        if len(self.usual_errors) not in (0, len(targets)):
            raise ValueError("the usual errors do not fit the targets")
        if len(self.cleaner.lab_delays) not in (0, len(targets)):
            raise ValueError("the lab delays do not fit the targets")
        ensembles = self.calibrated.estimator.ensembles
        by_input = [self.calibrated.patience, known.centre, known.gain]
        for scores in (ensemble.features.scores for ensemble in ensembles if ensemble.features):
            by_input += [scores.centre, scores.gain]
        if {array.shape for array in by_input} != {(x[0].size,)}:
            raise ValueError("the arrays do not fit the inputs")
        if {target for ensemble in ensembles for target in ensemble.targets} != set(
            range(len(targets))
        ):
            raise ValueError("the ensembles do not fit the targets")
        timeline = Timeline.of_clock(np.arange(2.0))
        for ensemble in ensembles:
            predictions = ensemble.predictions(x, timeline, np.arange(2))
            if {prediction.shape for prediction in predictions} != {(2, len(ensemble.targets))}:
                raise ValueError("a member does not fit its targets")
        bands, _novelty = self.calibrated.bands(Signals(timeline, x, y), y)
        if not np.isfinite([band.corrected + band.half_width for band in bands]).all():
            raise ValueError("a weight is not a finite number")
        for target, _coverage in zip(targets, self.provenance.coverage, strict=True):
            for part in Part:
                self.provenance.metrics(target.name, part)
        return self
