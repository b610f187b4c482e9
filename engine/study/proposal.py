"""A cautious first study, with its reasons, drawn from the training rows.

If those show no stop, the validation rows are searched too: one there would ruin every choice.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.base.language import _, ngettext
from engine.base.merging import merged
from engine.base.schema import Integers, Mask
from engine.data.gaps import hold
from engine.data.ordering import arrange
from engine.data.split import Part, Split
from engine.data.table import Table
from engine.data.timeline import Timeline, sampling_step
from engine.data.turnaround import comes_late, readings
from engine.study.bounds import bound_reasons, propose_bounds
from engine.study.definition import Study, divide, measure
from engine.study.detectors import find_frozen, find_spikes
from engine.study.formulas import Formula, find_formula
from engine.study.leaks import find_leaks
from engine.study.recipe import PLAIN, Range, Recipe
from engine.study.screening import find_counters, find_gappy, find_twins, find_uninformative
from engine.study.stops import find_running_condition, find_stops

FEW_ROWS = 600
# A rule that would remove more of the rows has probably misjudged the plant.
MOST_FROZEN = 0.2
MOST_SPIKES = 0.02


@dataclass(frozen=True)
class Proposal:
    study: Study
    left_out: dict[str, str]
    """Tags that are no inputs, each with the evidence."""
    remarks: dict[str, str]
    """What is worth knowing about inputs that stay."""
    reasons: tuple[str, ...]
    """Why each cleaning rule is on or off."""
    formulas: tuple[Formula, ...]
    """The targets that were calculated from inputs."""
    training: Mask = field(compare=False)
    """In time order, the rows that it is drawn from."""

    def relearned(self, study: Study) -> list[Formula]:
        """The formulas that a model of this study would only learn again. A forecast does more."""
        inputs = set(() if study.horizon else study.inputs)
        return [formula for formula in self.formulas if inputs.issuperset(formula.tags)]


def suggest_split(table: Table) -> Split:
    return Split(shares="5-fold") if len(table) < FEW_ROWS else Split()


def propose(
    table: Table, targets: tuple[str, ...], split: Split, hidden: Mask | bool = False
) -> Proposal:
    """`hidden` are further test rows, in time order."""
    table = measure(table, targets, split)[0]
    order, timeline = arrange(table, sampling_step(table))
    part = np.where(hidden, Part.TEST, divide(table, targets, split)[0])
    training = part == Part.TRAINING
    tags = [tag for tag in readings(table) if tag not in targets]
    every_row = table.values[[*tags, *targets]].reset_index(drop=True)
    values = _rows(every_row, order[training])
    timeline, independent = timeline[training], split.order == "shuffled"
    numbers = values.select_dtypes("number")

    def find_running(inputs: list[str]) -> tuple[Range, ...]:
        found = find_running_condition(numbers, inputs, targets, table.units)
        if not found:
            untested = _rows(every_row.select_dtypes("number"), order[part != Part.TEST])
            found = find_running_condition(untested, inputs, targets, table.units)
        return (found,) if found else ()

    left_out = find_counters(_among(numbers, tags), timed=table.time is not None)
    left_out |= {tag: _("It only numbers or labels the rows.") for tag in table.counters}
    late = _("It is a lab result, which is known only after its row.")
    left_out |= {tag: late for tag in tags if comes_late(table, tag)}
    inputs = [tag for tag in tags if tag not in left_out]
    running = find_running(inputs)
    stopped, cut = find_stops(running, every_row, order[training], timeline)

    unfit, remarks = _screen(values[~stopped], inputs, targets, timeline[~stopped], independent)
    left_out |= unfit
    inputs = [tag for tag in inputs if tag not in left_out]
    if running and running[0].tag not in inputs:  # A shift need not hold a tag that is no input.
        running = find_running(inputs)
        stopped, cut = find_stops(running, every_row, order[training], timeline)

    used = _among(numbers, [*inputs, *targets])[~stopped]
    frozen, spikes, reasons = _choose_fault_rules(used, cut[~stopped], independent)
    bounds = propose_bounds(used[list(targets)], table.units)
    recipe = Recipe(
        running=running,
        bounds=bounds,
        cut_out=True,
        frozen=frozen,
        spikes=spikes,
        stand_ins=True,
        real_measurements=True,
    )
    formulas = (find_formula(_among(used, inputs), used[target]) for target in targets)
    return Proposal(
        Study(targets=targets, inputs=tuple(inputs), recipe=recipe, split=split),
        {tag: left_out[tag] for tag in tags if tag in left_out},
        remarks,
        (
            _running_reason(running, stopped, table),
            *reasons,
            *bound_reasons(bounds),
            _("The 3-sigma rule is off: it would also remove real low loads and real peaks."),
        ),
        tuple(filter(None, formulas)),
        training,
    )


def follow(study: Study, old: Study, new: Study) -> Study:
    """With what a new proposal changes in its inputs, running condition and bounds.

    The engineer's own changes stay, and so does an input to which they gave a limit or a delay.
    """
    ranges = {
        name: merged(*(getattr(one.recipe, name) for one in (old, study, new)))
        for name in ("running", "bounds")
    }
    cared_for = {one.tag for one in study.recipe.limits} | {one.tag for one in study.delays}
    inputs = merged(old.inputs, study.inputs, new.inputs)
    inputs += tuple(tag for tag in study.inputs if tag in cared_for and tag not in inputs)
    if set(inputs) == set(study.inputs):
        inputs = study.inputs
    recipe = study.recipe.model_copy(update=ranges)
    return study.model_copy(update={"inputs": inputs, "recipe": recipe})


def _rows(values: pd.DataFrame, rows: Integers) -> pd.DataFrame:
    """Most files are in time order, and then need no copy."""
    return values[: len(rows)] if (rows == np.arange(len(rows))).all() else values.iloc[rows]


def _among(values: pd.DataFrame, tags: list[str]) -> pd.DataFrame:
    return values[[tag for tag in tags if tag in values]]


def _screen(
    values: pd.DataFrame,
    inputs: list[str],
    targets: tuple[str, ...],
    timeline: Timeline,
    independent: bool,
) -> tuple[dict[str, str], dict[str, str]]:
    """The inputs to leave out, and remarks on those that stay."""
    unfit = find_uninformative(values[inputs])

    def remaining() -> pd.DataFrame:
        return values[[tag for tag in inputs if tag not in unfit]]

    measured = values[list(targets)].notna().all(axis=1).to_numpy()
    reach = 0 if independent else PLAIN.fill_rows
    unfit |= find_gappy(
        {
            str(tag): _present(column, timeline, reach)[measured]
            for tag, column in remaining().items()
        }
    )
    leaks: dict[str, str] = {}
    doubts: dict[str, str] = {}
    for target in targets:
        sure, unsure = find_leaks(remaining().select_dtypes("number"), values[target])
        leaks, doubts = leaks | sure, doubts | unsure
    if len(leaks) == remaining().shape[1]:
        warning = _("It stays only because no other input is left.")
        return unfit, {tag: f"{evidence} {warning}" for tag, evidence in leaks.items()}
    unfit |= leaks
    duplicates, twins = find_twins(remaining().select_dtypes("number"))
    unfit |= duplicates
    advice = _("It stays, since it may as well be a cause. Remove it if it is calculated.")
    remarks = twins | {tag: f"{evidence} {advice}" for tag, evidence in doubts.items()}
    return unfit, {tag: remark for tag, remark in remarks.items() if tag not in unfit}


def _present(column: pd.Series, timeline: Timeline, reach: int) -> Mask:
    """The rows that have a value once short gaps are filled."""
    known = column.notna().to_numpy()
    if known.all() or not reach:
        return known
    return ~np.isnan(hold(np.where(known, 0, np.nan), timeline, reach))


def _choose_fault_rules(
    numbers: pd.DataFrame, timeline: Timeline, independent: bool
) -> tuple[bool, bool, list[str]]:
    """Whether to remove frozen signals and spikes, and why."""
    if independent:
        reason = _("Frozen signals and spikes are not sought: the rows are independent samples.")
        return False, False, [reason]
    values, every_row = numbers.to_numpy(), np.ones(len(numbers), bool)
    frozen = find_frozen(values, timeline, every_row, PLAIN.frozen_rows)
    spikes = find_spikes(values, timeline, every_row, PLAIN.spike_threshold)
    frozen_on, frozen_reason = _judge(_("Frozen signals"), frozen, numbers.columns, MOST_FROZEN)
    spikes_on, spikes_reason = _judge(_("Spikes"), spikes, numbers.columns, MOST_SPIKES)
    return frozen_on, spikes_on, [frozen_reason, spikes_reason]


def _judge(faults: str, cells: Mask, tags: pd.Index, most: float) -> tuple[bool, str]:
    count = int(cells.any(axis=1).sum())
    if not count:
        # One among the validation rows would mislead every choice.
        sentence = _("{faults}: none found in the training rows. The rule is on as a precaution.")
        return True, sentence.format(faults=faults)
    share = count / len(cells)
    if share > most:
        sentence = _(
            "{faults}: suspected in {share:.0%} of the training rows, most often in “{tag}”. That "
            "is too many to remove unseen: look at this tag's trend."
        )
    else:
        sentence = ngettext(
            "{faults}: best removed. Found in {count:,} training row, in “{tag}”.",
            "{faults}: best removed. Found in {count:,} training rows, most often in “{tag}”.",
            count,
        )
    worst = tags[cells.sum(axis=0).argmax()]
    return share <= most, sentence.format(faults=faults, count=count, share=share, tag=worst)


def _running_reason(conditions: tuple[Range, ...], stopped: Mask, table: Table) -> str:
    if not conditions:
        return _("No running condition is needed: the rows before the test show no stop.")
    [running] = conditions
    return _(
        "The plant stops: “{tag}” falls to zero. Rows under {limit} count as not running, which "
        "is {share:.1%} of the training rows. Low-load operation lies above that and stays."
    ).format(
        tag=running.tag,
        limit=f"{running.low:g} {table.units.get(running.tag, '')}".strip(),
        share=stopped.mean(),
    )
