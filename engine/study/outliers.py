"""The statistical rules. They are never shown a test row, since removing one flatters a score."""

import numpy as np

from engine.base.schema import Floats, Integers, Mask
from engine.data.timeline import Timeline
from engine.study.cleaner import Cleaner
from engine.study.detectors import find_frozen, find_spikes, find_unsteady
from engine.study.recipe import Rule


def beyond_three_sigma(values: Floats, learn_from: Mask) -> Mask:
    far = np.zeros(values.shape, bool, order="F")
    for tag, column in enumerate(values.T):
        training = column[learn_from & ~np.isnan(column)]
        if len(training) and np.ptp(training):
            far[:, tag] = np.abs(column - training.mean()) > 3 * training.std()
    return far


def strike_outliers(
    cleaner: Cleaner, values: Floats, marks: Integers, timeline: Timeline, learn_from: Mask
) -> Mask:
    """Blank each outlier in `values`, and put its Rule in `marks`. Gives the unsteady rows."""
    recipe, neighbours = cleaner.recipe, not cleaner.independent
    measured = np.array([not tag.states for tag in cleaner.columns])

    def strike(rule: Rule, cells: Mask) -> None:
        for tag in np.flatnonzero(measured & cells.any(axis=0)):
            marks[cells[:, tag], tag], values[cells[:, tag], tag] = rule, np.nan

    if recipe.frozen and neighbours:
        strike(Rule.FROZEN, find_frozen(values, timeline, learn_from, recipe.frozen_rows))
    if recipe.spikes and neighbours:
        strike(Rule.SPIKE, find_spikes(values, timeline, learn_from, recipe.spike_threshold))
    if recipe.sigma:
        strike(Rule.SIGMA, beyond_three_sigma(values, learn_from))
    if recipe.steady and neighbours:
        targets = values[:, -len(cleaner.targets) :]
        return find_unsteady(targets, timeline, recipe.steady_threshold)
    return np.zeros(len(values), dtype=bool)
