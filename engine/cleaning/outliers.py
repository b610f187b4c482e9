"""The statistical rules. They are never shown a test row, since removing one flatters a score."""

import warnings

import numpy as np

from engine.cleaning.cleaner import Cleaner
from engine.cleaning.detectors import find_frozen, find_spikes, find_unsteady
from engine.cleaning.recipe import Rule
from engine.schema import Floats, Integers, Mask
from engine.timeline import Timeline


def beyond_three_sigma(values: Floats, learn_from: Mask) -> Mask:
    training = values[learn_from]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # An empty column.
        spread = np.nanstd(training, axis=0)
        far = np.abs(values - np.nanmean(training, axis=0)) > 3 * spread
    return far & (spread > 0)


def find_outliers(
    cleaner: Cleaner, values: Floats, timeline: Timeline, learn_from: Mask
) -> tuple[Integers, Mask]:
    """The Rule that strikes each value, and the rows that are not steady."""
    recipe, neighbours = cleaner.recipe, not cleaner.independent
    measured = np.array([not tag.states for tag in cleaner.columns])
    values = values.copy(order="F")
    marks = np.zeros(values.shape, dtype=np.uint8, order="F")

    def strike(rule: Rule, cells: Mask) -> None:
        cells = cells & measured & ~np.isnan(values)
        marks[cells], values[cells] = rule, np.nan

    if recipe.frozen and neighbours:
        strike(Rule.FROZEN, find_frozen(values, timeline, learn_from, recipe.frozen_rows))
    if recipe.spikes and neighbours:
        strike(Rule.SPIKE, find_spikes(values, timeline, learn_from, recipe.spike_threshold))
    if recipe.sigma:
        strike(Rule.SIGMA, beyond_three_sigma(values, learn_from))
    if recipe.steady and neighbours:
        targets = values[:, -len(cleaner.targets) :]
        return marks, find_unsteady(targets, timeline, recipe.steady_threshold)
    return marks, np.zeros(len(values), dtype=bool)
