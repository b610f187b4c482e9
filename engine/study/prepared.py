"""A history's rows once a study has split and cleaned them, and whether enough are left."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.base.arrays import inverse_spread
from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Floats, Integers, Mask
from engine.data.split import Part
from engine.study.cleaner import Cleaner, Signals
from engine.study.definition import Study
from engine.study.measurements.history import Measurements
from engine.study.recipe import Rule
from engine.study.steps import Step, find_steps, lifts

_FEWEST_KEPT = {Part.TRAINING: 10, Part.VALIDATION: 2, Part.TEST: 2}


@dataclass(frozen=True)
class Prepared:
    """Every array has one entry per row of the table, in time order."""

    cleaner: Cleaner
    study: Study
    order: Integers
    position: Floats
    part: Integers
    verdict: Integers
    """The Rule that removed each row."""
    marks: Integers
    """The Rule that struck each value."""
    for_scoring: Signals
    """The rows as a shift would give them. Every score is taken on these."""
    for_training: Signals
    """The rows to learn from: without outliers, and blank in the test rows."""
    stood_in: Mask
    """The rows in which an input is an estimate from the others."""
    measurements: tuple[Measurements, ...] = ()
    lift: Floats = field(default_factory=lambda: np.zeros((1, 1)))
    """For a refit: what was added to each row's targets to bring them to their newest level."""

    @cached_property
    def kept(self) -> Mask:
        return self.verdict == Rule.KEPT

    @cached_property
    def steps(self) -> list[Step]:
        """Sought in the test rows too, so they are for remarks and the refit, never for a score."""
        if self.cleaner.independent or self.cleaner.horizon:
            return []
        signals = self.for_scoring
        return find_steps(signals.x, signals.y, signals.timeline, np.flatnonzero(self.kept))

    def at_newest_level(self) -> "Prepared":
        """As if the targets' lasting steps had come before the first row."""
        if not (self.study.recipe.newest_level and self.steps):
            return self
        lift = lifts(self.steps, self.for_scoring.y.shape)
        for_scoring, for_training = (
            replace(signals, y=signals.y + lift)
            for signals in (self.for_scoring, self.for_training)
        )
        return replace(self, for_scoring=for_scoring, for_training=for_training, lift=lift)

    def rows(self, part: Part) -> Mask:
        """The kept rows of a part. With folds, the training rows also validate."""
        if self.study.split.folded and part == Part.VALIDATION:
            part = Part.TRAINING
        return self.kept & (self.part == part)

    def cleaned(self, column: int) -> Floats:
        """One of the cleaner's columns, as a model meets it in each part."""
        inputs = self.for_scoring.x.shape[1]
        for_scoring, for_training = (
            signals.x[:, column] if column < inputs else signals.y[:, column - inputs]
            for signals in (self.for_scoring, self.for_training)
        )
        return np.where(self.part == Part.TEST, for_scoring, for_training)

    def culprits(self, rows: Mask) -> list[str]:
        """For removed rows, the first tag whose value caused it; blank if no single tag did."""
        verdict = self.verdict[rows]
        names = np.array([tag.name for tag in self.cleaner.columns], dtype=object)
        blamed = self.marks[rows] == verdict[:, None]
        blameless = ~blamed.any(axis=1) | (verdict == Rule.STOPPED)
        return list(np.where(blameless, "", names[blamed.argmax(axis=1)]))

    @cached_property
    def target_spread(self) -> Floats:
        return self.for_training.y[self.rows(Part.TRAINING)].std(axis=0)

    def losses(self, predicted: Floats, rows: Mask) -> Floats:
        """These rows' squared errors over the training variance, as the mean of the targets."""
        return np.mean(((predicted - self.for_scoring.y)[rows] / self.target_spread) ** 2, axis=1)


def check_trainable(prepared: Prepared) -> None:
    for part, least in _FEWEST_KEPT.items():
        refit = part == Part.TEST and part not in prepared.part
        if (count := prepared.rows(part).sum()) < least and not refit:
            raise InputError(
                _(
                    "Too few rows: cleaning leaves {count} {part} rows, and at least {least} are "
                    "needed. {cause}"
                ).format(
                    count=count, part=part.label.lower(), least=least, cause=_cause(prepared, part)
                )
            )
    learned = prepared.for_training.y[prepared.rows(Part.TRAINING)]
    gains = inverse_spread(prepared.target_spread, learned.mean(axis=0))
    for target, gain in zip(prepared.cleaner.targets, gains, strict=True):
        if not gain:
            raise InputError(
                _(
                    "The target “{tag}” is constant in the training rows, so there is nothing to "
                    "learn. Choose another tag or another period."
                ).format(tag=target.name)
            )


def _cause(prepared: Prepared, part: Part) -> str:
    removed = (prepared.part == part) & ~prepared.kept
    if not removed.any():
        return _("Export a longer period.")
    rule = Rule(int(np.bincount(prepared.verdict[removed]).argmax()))
    if rule == Rule.MISSING:
        worst = prepared.cleaner.columns[
            np.isnan(prepared.for_scoring.x[removed]).sum(axis=0).argmax()
        ]
        if worst in prepared.cleaner.targets:
            remedy = _("A forecast needs “{tag}” in nearly every row: leave out the horizon.")
        else:
            remedy = _("“{tag}” is missing most often: take it out of the inputs.")
        return remedy.format(tag=worst.name)
    if rule == Rule.NO_TARGET and prepared.study.horizon:
        return _("Most have no measurement that far ahead: shorten the horizon.")
    if rule == Rule.AVERAGED:
        return _("Take means of fewer rows, or export a longer period.")
    if rule in (Rule.NO_TIME, Rule.REPEATED, Rule.NO_TARGET, Rule.BETWEEN_SAMPLES):
        return _("Most went as “{rule}”: export a longer period.").format(rule=rule.label)
    return _("Most went as “{rule}”: relax that rule or export a longer period.").format(
        rule=rule.label
    )
