"""Inputs that give the target away, told from those that honestly predict it.

High correlation proves nothing: load and coal flow reach 0.99. But two instruments each have their
own error, whereas a leak is made from the target's reading and carries that reading's error.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from engine.base.arrays import quantiles
from engine.base.language import _
from engine.base.schema import Floats, Integers
from engine.study.screening import unit_scores
from engine.study.smoothed_copies import find_smoothed_copies

SAMPLE_ROWS = 3000
FEWEST_ROWS = 30
FEWEST_LEVELS = 5
# Shares of all pairs of rows. Honest neighbours along a steam path rank 0.2% of them differently.
DISORDER = 0.0015
FEW_TIES = 0.02
TWIN_DISTANCE = 0.04  # of the target's standard deviation
PARTNERS = 3
MOST_WITNESSES = 30
ECHO_CORRELATION = 0.99
# Shares of a variance.
LITTLE, MUCH = 0.1, 0.5
DERIVED_WORDS = re.compile(
    r"loss|diff|delta|rise|drop|ratio|specific|factor|(?<![a-z])per(?![a-z])|Δ|[损差比率耗]", re.I
)


def find_leaks(inputs: pd.DataFrame, target: pd.Series) -> tuple[dict[str, str], dict[str, str]]:
    """The leaks, and the inputs that may as well be causes, with the evidence for each.

    The rows are in time order.
    """
    measured = np.flatnonzero(target.notna())
    if len(measured) < FEWEST_ROWS or inputs.empty:
        return {}, {}
    picked = np.arange(1, len(measured) - 1, 1 + len(measured) // SAMPLE_ROWS)
    before, rows, after = (measured[picked + shift] for shift in (-1, 0, 1))
    x, y = inputs.iloc[rows], target.iloc[rows]
    if y.nunique() < 2 * FEWEST_LEVELS:
        return {}, {}
    x_jitter = x - (inputs.iloc[before].to_numpy() + inputs.iloc[after].to_numpy()) / 2
    y_jitter = y - (target.iloc[before].to_numpy() + target.iloc[after].to_numpy()) / 2
    leaks, doubts = find_smoothed_copies(inputs, target)

    def rest(of: pd.DataFrame = x) -> pd.DataFrame:
        return of.drop(columns=list(leaks))

    def judge(suspects: dict[str, str], is_cause: Callable[[str], bool]) -> None:
        for tag, evidence in suspects.items():
            (doubts if is_cause(tag) else leaks)[tag] = evidence

    def moves_alone(tag: str) -> bool:
        return _moves_alone(x_jitter[tag], rest(x_jitter).drop(columns=tag))

    def dominates(tag: str) -> bool:
        """A main cause is unknown to the other tags, which explain just what it leaves open."""
        others = x.columns.difference([*copies, *leaks])
        scores = unit_scores(x[others].to_numpy())
        whole = _explained(unit_scores(y.to_numpy()), scores)
        left_open = _explained(_residual(y, x[tag]), scores)
        return whole < MUCH < left_open and _moves_alone(x_jitter[tag], x_jitter[others])

    def is_free(tag: str) -> bool:
        return not DERIVED_WORDS.search(tag) and moves_alone(tag)

    # The order matters: beside a corrected value, the cause corrected for looks like a ratio.
    copies = _copies(rest(), y)
    judge(copies, dominates)
    echoes = _echoes(rest(x_jitter), y_jitter) or _echoes(rest(), y)
    leaks |= {tag: evidence for tag, evidence in echoes.items() if not moves_alone(tag)}
    judge(_differences(rest(), y), is_free)
    leaks |= _noise_sharers(rest(), y, np.column_stack([rest(x_jitter), y_jitter]))
    judge(_ratios(rest(), y), is_free)
    return leaks, {tag: evidence for tag, evidence in doubts.items() if tag not in leaks}


def _copies(x: pd.DataFrame, y: pd.Series) -> dict[str, str]:
    """The same reading from a twin meter, or rescaled, bent by a formula or rounded."""
    found = {}
    twins = _near(x, y)
    # A calculated tag often reads zero while its calculation is down.
    disorder, ties = _disorder(x.mask(x == 0).to_numpy(), y.to_numpy())
    for index, tag in enumerate(x.columns):
        if tag in twins:
            found[tag] = _(
                "It is a twin of “{target}”: in 95% of the rows the two are within {distance:.2g} "
                "of each other."
            ).format(target=y.name, distance=twins[tag])
        elif disorder[index] < DISORDER and (ties[index] < FEW_TIES or _is_rounding(x[tag], y)):
            found[tag] = _(
                "It looks like “{target}” on another scale: wherever it differs between two rows, "
                "it tells which has the higher target in {share:.1%} of cases."
            ).format(target=y.name, share=1 - disorder[index])
    return found


def _echoes(x: pd.DataFrame, y: pd.Series) -> dict[str, str]:
    """A noisy twin on any scale: it follows several unrelated causes just as the target does."""
    scores, goal = unit_scores(x.to_numpy()), unit_scores(y.to_numpy())
    closeness = np.abs(scores.T @ goal)
    if len(closeness) < 3 or closeness.max() < ECHO_CORRELATION:
        return {}
    closest = int(closeness.argmax())
    tag, others = str(x.columns[closest]), np.delete(scores, closest, axis=1)
    singly, jointly = np.delete(closeness, closest) ** 2, _explained(goal, others)
    several = 1 - jointly < 0.8 * (1 - singly.max())
    # The shares of unrelated causes add up, whereas tags that all follow load overlap.
    unrelated = jointly > max(MUCH, 0.8 * singly.sum())
    if not (several and unrelated and _explained(_residual(x[tag], y), others) < LITTLE):
        return {}
    evidence = _(
        "It looks like a second reading of “{target}”: it follows each of the other inputs just "
        "as the target does, and differs from it only by noise."
    )
    return {tag: evidence.format(target=y.name)}


def _moves_alone(jitter: pd.Series, others: pd.DataFrame) -> bool:
    """If y = a + b, then b = y - a too. But a calculated tag would flicker with its sources."""
    return bool(_closeness(others, jitter).max(initial=0) < max(0.2, 5 / np.sqrt(len(jitter))))


def _differences(x: pd.DataFrame, y: pd.Series) -> dict[str, str]:
    """A loss or a rise: the target less a tag close to it."""
    return {
        tag: _(
            "It is the difference between “{target}” and “{partner}”, so the two inputs together "
            "give the target away."
        ).format(target=y.name, partner=partner)
        for partner, lesser in _partners(x, y)
        for tag in _near(lesser.abs(), (y - x[partner]).abs()).index
    }


def _ratios(x: pd.DataFrame, y: pd.Series) -> dict[str, str]:
    """A specific consumption or a power factor: a function of the target over a tag close to it."""
    found = {}
    for partner, lesser in _partners(x, y):
        ratio = y / x[partner].replace(0, np.nan)
        disorder, ties = _disorder(lesser.to_numpy(), ratio.to_numpy())
        for tag in lesser.columns[(disorder < DISORDER) & (ties < 10 * FEW_TIES)]:
            found[tag] = _(
                "It follows the ratio of “{target}” to “{partner}” exactly, so the two inputs "
                "together give the target away."
            ).format(target=y.name, partner=partner)
    return found


def _partners(x: pd.DataFrame, y: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    """The tags closest to the target, each with the tags that are less close."""
    closeness = pd.Series(_closeness(x, y), x.columns)
    for partner in closeness[closeness > 0.85].nlargest(PARTNERS).index:
        yield partner, x.loc[:, closeness < closeness[partner]]


def _closeness(x: pd.DataFrame, y: pd.Series) -> Floats:
    return np.abs(unit_scores(x.to_numpy()).T @ unit_scores(y.to_numpy()))


def _near(x: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The columns that all but equal `y`, with the distance that 95% of the rows stay within."""
    distance = pd.Series(quantiles(np.abs(x.to_numpy().T - y.to_numpy()).T, 0.95)[0], x.columns)
    return distance[distance < TWIN_DISTANCE * y.clip(*y.quantile([0.01, 0.99])).std()]


def _noise_sharers(x: pd.DataFrame, y: pd.Series, jitter: Floats) -> dict[str, str]:
    """Corrected values: they repeat a flicker of the target that the other tags know nothing of.

    `jitter` is each row's distance from the mean of its neighbours, with the target's last. A
    suspect leaks only if the other tags explain the target's trend, so a sole cause always stays.
    """
    trend, wobble = unit_scores(np.column_stack([x, y])), unit_scores(jitter)
    in_trend, in_wobble = (np.abs(each[:, :-1].T @ each[:, -1]) for each in (trend, wobble))
    same_quantity = (
        ((x.median() - y.median()).abs() < 0.1 * abs(y.median()))
        & (x.std() / y.std()).between(0.5, 2)
    ).to_numpy()
    suspect = (in_wobble > 0.9) & (same_quantity | (in_wobble > in_trend))
    if not suspect.any():
        return {}
    honest = np.flatnonzero(~suspect)
    witnesses = honest[_witnesses(trend[:, -1], trend[:, honest])]
    if np.sum(_unexplained(trend, witnesses)[:, -1] ** 2) > 0.2:
        return {}
    own = _unexplained(wobble, witnesses)
    flicker_is_noise = np.sum(own[:, -1] ** 2) > 0.75
    own = unit_scores(own)
    shared = (own[:, :-1].T @ own[:, -1]) ** 2
    return {
        x.columns[int(index)]: _(
            "It looks calculated from “{target}”, or read at the same point: it repeats "
            "{share:.0%} of the target's row-to-row flicker that the other tags cannot explain."
        ).format(target=y.name, share=shared[index])
        for index in np.flatnonzero(suspect & (shared > 0.8) & (same_quantity | flicker_is_noise))
    }


def _disorder(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Per column, over pairs of rows with different `y`: the share that it ranks against its own
    trend, of those that it ranks at all, and the share that it ties. NaN with too few pairs.
    """
    levels, rows = np.unique(y, return_index=True)
    rows = rows[np.isfinite(levels)]
    if len(rows) < 2 * FEWEST_LEVELS:
        return np.full(x.shape[1], np.nan), np.full(x.shape[1], np.nan)
    pairs = np.sort(np.random.default_rng(0).integers(len(rows), size=(2, 2 * SAMPLE_ROWS)), axis=0)
    lower, higher = (x[rows[each]] for each in pairs[:, pairs[0] < pairs[1]])
    up, down, tied = np.sum([higher > lower, higher < lower, higher == lower], axis=1)
    ranked = np.where(up + down > SAMPLE_ROWS / 10, up + down, np.nan)
    return np.minimum(up, down) / ranked, tied / (ranked + tied)


def _is_rounding(x: pd.Series, y: pd.Series) -> bool:
    """Rounding cuts an even spread into bands. A staged input, such as fans in service, also ranks
    the target perfectly, but gathers it in clusters.
    """
    bands = y.groupby(x).quantile(np.array([0.25, 0.5, 0.75])).unstack()
    if len(bands) < FEWEST_LEVELS:
        return False
    return bool((bands[0.75] - bands[0.25]).median() > 0.4 * bands[0.5].diff().abs().median())


def _witnesses(goal: Floats, scores: Floats) -> Integers:
    """The columns closest to the goal, few enough not to fit it by chance."""
    return np.argsort(-np.abs(scores.T @ goal))[: min(MOST_WITNESSES, len(goal) // 10)]


def _explained(goal: Floats, scores: Floats) -> float:
    """The share of a column of unit scores that the others explain."""
    left = _unexplained(np.column_stack([scores, goal]), _witnesses(goal, scores))[:, -1]
    return float(goal @ goal - left @ left)


def _residual(of: pd.Series, given: pd.Series) -> Floats:
    """Unit scores of what a straight line leaves open; zeros if that is mere rounding."""
    known = (of.notna() & given.notna()).to_numpy()
    line = np.column_stack([np.ones(len(of)), given - given.mean()])
    left = of.to_numpy() - line @ np.linalg.lstsq(line[known], of[known])[0]
    return unit_scores(np.where(np.abs(left) < 1e-9 * of.std(), 0, left))


def _unexplained(scores: Floats, witnesses: Integers) -> Floats:
    basis = scores[:, witnesses]
    return scores - basis @ np.linalg.lstsq(basis, scores)[0]
