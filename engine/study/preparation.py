"""A study applied to its table: split first, then cleaned."""

import numpy as np
import pandas as pd

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Floats, Integers, Mask
from engine.data.gaps import ahead
from engine.data.ordering import arrange
from engine.data.rows import copied_rows
from engine.data.split import Part
from engine.data.table import Table
from engine.data.tags import Tag, tag_numbers
from engine.data.timeline import sampling_step
from engine.data.turnaround import check_prompt, turnarounds
from engine.study.cleaner import Cleaner, Screened, Signals
from engine.study.definition import Study, divide, measure
from engine.study.measurements.history import Measurements
from engine.study.outliers import strike_outliers
from engine.study.prepared import Prepared
from engine.study.recipe import Rule
from engine.study.repairs import Repairer, find_codes

_FEWEST_GAPPY = 5
"""Fewer rows are not worth the wait for stand-ins."""


def prepare(table: Table, study: Study, test_rows: Part = Part.TEST) -> Prepared:
    """Clean the table. Too few rows may be left: `check_trainable` says so.

    For a refit there is no test, and `test_rows` says which part those rows join. If they are to
    validate, all the others train.
    """
    _check_study(study)
    check_prompt(table, (*study.inputs, *(rule.tag for rule in study.recipe.running)))
    found: list[Measurements] = []
    if study.recipe.real_measurements:
        table, found = measure(table, study.targets, study.split)
    part, block = divide(table, study.targets, study.split, study.recipe)
    others = Part.TRAINING if test_rows == Part.VALIDATION else part
    part = np.where(part == Part.TEST, test_rows, others).astype(np.int8)
    cleaner = _learn_cleaner(table, study, part)
    cleaner.check_turnarounds(table)
    screened = cleaner.screen(table)
    timeline, position = screened.timeline, screened.position
    marks, repeated = screened.marks, _repeated(screened) | copied_rows(table)

    # The history's measurements were found with hindsight. Shifts will need the recordings.
    recordings = tuple(one.recording((part == Part.TRAINING) & ~screened.stopped) for one in found)
    cleaner = cleaner.model_copy(update={"recordings": recordings})
    for column, one in enumerate(found, start=-len(found)):
        np.copyto(marks[:, column], one.marks, where=one.marks > 0)

    for level in study.recipe.new_levels:
        column = study.targets.index(level.tag) - len(study.targets)
        screened.values[position < level.position, column] += level.size

    excluded = study.recipe.excludes(position)
    training, seen = part == Part.TRAINING, (part != Part.TEST) & ~excluded
    if study.recipe.cut_out:
        screened.values[excluded] = np.nan
    # The only copy of the cells: from here on, both sets of rows are changed in place.
    values = np.where(seen, screened.values.T, np.nan).T
    if study.recipe.stand_ins:
        _strike_codes(cleaner, screened, values, training)
    unsteady = strike_outliers(cleaner, values, marks, timeline, training)
    for_scoring = cleaner.finish_in_place(screened.values, timeline)
    for_training = cleaner.finish_in_place(values, timeline, training)
    stood_in = _stand_in(cleaner, for_scoring, for_training, training)
    for cells in (for_training.x, for_training.y):
        np.copyto(cells, np.nan, where=~seen[:, None])
    if study.horizon:  # No row may learn an outcome that belongs to a later part.
        for_training.y[ahead(part.astype(float), timeline, study.horizon) != part] = np.nan

    def any_value(rule: Rule) -> Mask:
        return np.asarray((marks == rule.value).any(axis=1))

    no_input = ~for_scoring.complete | (seen & ~for_training.complete)
    no_target = np.isnan(for_scoring.y).any(axis=1) | (seen & np.isnan(for_training.y).any(axis=1))
    removals = {
        Rule.NO_TIME: screened.timeless,
        Rule.REPEATED: repeated,
        Rule.EXCLUDED: excluded,
        Rule.STOPPED: screened.stopped,
        Rule.LIMITS: any_value(Rule.LIMITS) & (no_input | no_target),
        **{rule: any_value(rule) for rule in (Rule.FROZEN, Rule.SPIKE, Rule.SIGMA)},
        Rule.CODE: any_value(Rule.CODE) & no_input,
        Rule.MISSING: no_input,
        **{rule: any_value(rule) & no_target for rule in (Rule.TEST_GAS, Rule.BETWEEN_SAMPLES)},
        Rule.NO_TARGET: no_target,
        Rule.UNSTEADY: unsteady,
    }
    verdict = np.select(list(removals.values()), list(removals), Rule.KEPT).astype(np.uint8)
    # The last usable row of a block carries the block's mean.
    usable = np.flatnonzero(verdict == Rule.KEPT)
    verdict[usable[:-1][np.diff(block[usable]) == 0]] = Rule.AVERAGED
    return Prepared(
        cleaner,
        study,
        screened.order,
        position,
        part,
        verdict,
        marks,
        for_scoring,
        for_training,
        stood_in,
        tuple(found),
    )


def _strike_codes(cleaner: Cleaner, screened: Screened, values: Floats, training: Mask) -> None:
    """Blank them in both sets of rows: in service, the input checks would not use them either."""
    x, y = np.hsplit(screened.values, [-len(cleaner.targets)])
    cells = find_codes(x, y, screened.timeline, training, tag_numbers(cleaner.inputs)).nonzero()
    screened.marks[cells], screened.values[cells], values[cells] = Rule.CODE, np.nan, np.nan


def _stand_in(
    cleaner: Cleaner, for_scoring: Signals, for_training: Signals, training: Mask
) -> Mask:
    x, recipe = for_training.x, cleaner.recipe
    gappy = ~for_scoring.complete & ~np.isnan(for_scoring.x).all(axis=1)
    if not (
        recipe.stand_ins
        and recipe.fill != "drop"
        and gappy.sum() >= _FEWEST_GAPPY
        and Repairer.can_learn(x, training)
    ):
        return np.zeros(len(x), bool)
    repairer = Repairer(
        x, for_training.y, for_training.timeline, training, tag_numbers(cleaner.inputs)
    )
    # Each set from its own cells, so that no row to learn from owes anything to a test row.
    return repairer.fill(for_scoring.x) | repairer.fill(x)


def _check_study(study: Study) -> None:
    if not study.inputs and not study.horizon:
        raise InputError(
            _("No input is left to predict from. Choose at least one tag that varies.")
        )
    if both := set(study.inputs) & set(study.targets):
        raise InputError(_("“{tag}” cannot be both a target and an input.").format(tag=min(both)))
    if study.split.order == "shuffled" and study.recipe.mean_rows > 1:
        raise InputError(
            _("Independent samples cannot be resampled to means. Split in time order.")
        )
    if study.split.order == "shuffled" and study.horizon:
        raise InputError(_("Independent samples have no future to forecast. Split in time order."))
    for limit in study.recipe.limits + study.recipe.bounds + study.recipe.running:
        if limit.low is not None and limit.high is not None and limit.low > limit.high:
            raise InputError(
                _("The low limit of “{tag}” is above its high limit.").format(tag=limit.tag)
            )


def _learn_cleaner(table: Table, study: Study, part: Integers) -> Cleaner:
    step = sampling_step(table)
    training = arrange(table, step)[0][part == Part.TRAINING]
    inputs = study.inputs + (study.targets if study.horizon else ())
    return Cleaner(
        inputs=tuple(Tag.learn(table, name, training) for name in inputs),
        targets=tuple(Tag.learn(table, name, training) for name in study.targets),
        conditions=tuple(Tag.learn(table, rule.tag, training) for rule in study.recipe.running),
        recipe=study.recipe,
        step=step,
        horizon=study.horizon,
        independent=study.split.order == "shuffled",
        lab_delays=_lab_delays(table, study),
    )


def _lab_delays(table: Table, study: Study) -> tuple[float, ...]:
    def typical(target: str) -> float:
        if (hours := turnarounds(table, target)) is None:
            return 0
        hours = hours[table.values[target].notna().to_numpy() & ~np.isnan(hours)]
        return max(0, round(3600 * float(np.median(hours)))) if len(hours) else 0

    given = study.lab_delay
    delays = tuple(typical(target) if given is None else given for target in study.targets)
    return delays if any(delays) else ()


def _repeated(screened: Screened) -> Mask:
    """Rows with the time and values of an earlier one, as where two exports overlap."""
    clock = screened.position
    tied = clock[1:] == clock[:-1]
    shared = np.append(tied, False) | np.append(False, tied)
    repeated = np.zeros(len(clock), dtype=bool)
    if tied.any():
        candidates = np.column_stack([clock[shared], screened.values[shared]])
        repeated[shared] = pd.DataFrame(candidates).duplicated()
    return repeated
