"""A failed load meter is no stop: the other inputs can overrule the running condition's tag."""

from dataclasses import replace

import numpy as np

from engine.data.state import State
from engine.data.table import Table
from engine.data.tags import encode, numbers
from engine.data.timeline import Timeline
from engine.model.input_checks import STANDARD_ERRORS
from engine.model.model import Model
from engine.study.redundancy import VOUCHED


def without_false_stops(model: Model, shift: Table) -> Table:
    """With the tag blank where it alone says "stopped". It is then stood in for like any other."""
    cleaner, inputs = model.cleaner, [tag.name for tag in model.cleaner.inputs]
    for running in cleaner.recipe.running:
        if not model.checks or running.states or running.tag not in inputs:
            continue
        read = numbers(shift.values[running.tag].to_numpy())
        if not len(rows := np.flatnonzero(running.excludes(read))):
            continue
        redundancy, column = model.checks.redundancy, cleaner.column_of(running.tag)
        regressors = redundancy.regressors
        scores = regressors.scores(encode(cleaner.inputs, shift.values, rows))
        columns = regressors.of(scores, Timeline.of_samples(len(rows)), State())
        estimates, errors = redundancy.estimate(columns, np.isnan(scores), np.ones(len(rows), bool))
        # In a real stop, some other tag also goes where it has never been while running.
        strange = np.delete(np.abs(scores - regressors.tamed(scores)) > 0, column, 1).any(axis=1)
        apart = np.abs(scores - estimates)[:, column] > 2 * STANDARD_ERRORS * errors[:, column]
        false = apart & (errors[:, column] < VOUCHED) & ~strange
        false &= ~running.excludes(regressors.unscored(estimates)[:, column])
        if false.any():
            kept = np.where(np.isin(np.arange(len(read)), rows[false]), np.nan, read)
            shift = replace(shift, values=shift.values.assign(**{running.tag: kept}))
    return shift
