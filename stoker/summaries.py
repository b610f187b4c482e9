"""Tables and sentences that pages, workbooks and the command line share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.cleaning.recipe import Rule
from engine.evaluation.metrics import Metrics
from engine.fitting import Trace
from engine.formatting import duration, period, quantity
from engine.language import _, ngettext
from engine.model import Model
from engine.prediction import Prediction, TargetResult
from engine.preparation import Prepared
from engine.split import Part
from engine.table import Table
from engine.timeline import sampling_step
from engine.trust import Status
from stoker.delays import span
from stoker.plans import describe_settings

_WORSE_THAN_TESTED = 2


def table_sentence(table: Table) -> str:
    size = _("{rows:,} rows of {tags:,} tags").format(rows=len(table), tags=len(table.tags))
    step = sampling_step(table)
    if table.time is None or step is None:
        return _("{size}, without times.").format(size=size)
    return _("{size}, {period}, one row every {step}.").format(
        size=size, period=period(table.time.min(), table.time.max()), step=duration(step)
    )


def tag_summary(table: Table) -> pd.DataFrame:
    numbers = table.values.select_dtypes("number")
    reasons = {
        tag: ", ".join(f"{reason} ({count:,})" for reason, count in counts.items())
        for tag, counts in table.missing.items()
    }
    return pd.DataFrame(
        {
            _("Tag"): table.tags,
            _("Unit"): [table.units.get(tag, "") for tag in table.tags],
            _("Lowest"): numbers.min().reindex(table.tags),
            _("Mean"): numbers.mean().reindex(table.tags),
            _("Highest"): numbers.max().reindex(table.tags),
            _("Missing"): table.values.isna().sum(),
            _("Why missing"): [reasons.get(tag, "") for tag in table.tags],
        },
        index=table.tags,
    )


def removal_counts(prepared: Prepared) -> pd.DataFrame:
    """Rows per rule and part, for the rules that took any."""
    cells = prepared.verdict.astype(np.intp) * len(Part) + prepared.part
    counts = np.bincount(cells, minlength=len(Rule) * len(Part)).reshape(len(Rule), len(Part))
    table = pd.DataFrame(counts, columns=[part.label for part in Part])
    table.insert(0, _("Rows"), [rule.label for rule in Rule])
    table[_("Total")] = counts.sum(axis=1)
    return table.iloc[np.flatnonzero(counts.any(axis=1))]


def metrics_table(heading: str, rows: Iterable[tuple[str, Metrics]], unit: str) -> pd.DataFrame:
    suffix = f" ({unit})" if unit else ""
    columns = [heading, _("Rows"), _("RMSE") + suffix, _("MAE") + suffix, _("MAPE (%)"), _("R²")]
    cells = [(name, m.rows, m.rmse, m.mae, m.mape, m.r2) for name, m in rows]
    return pd.DataFrame(cells, columns=columns).astype(dict.fromkeys(columns[2:], float))


def score_table(model: Model, target: int) -> pd.DataFrame:
    tag = model.cleaner.targets[target]
    scores = [(part.label, model.provenance.metrics(tag.name, part)) for part in Part]
    return metrics_table(_("Part"), scores, tag.unit)


def entrants_table(model: Model, trace: Trace, target: int) -> pd.DataFrame:
    """The blend, and then each candidate that raced for a place in it."""
    tag = model.cleaner.targets[target]
    blend = model.provenance.metrics(tag.name, Part.VALIDATION).rmse
    rows: list[tuple[str, float, float | None, str]] = [(_("The blend"), 100, blend, "")]
    for entrant in sorted(trace.entrants, key=lambda entrant: -entrant.weight):
        if entrant.target == target:
            fate = _("Dropped early") if entrant.validation_rmse is None else _("Not needed")
            share = 100 * entrant.weight
            rows.append((_(entrant.name), share, entrant.validation_rmse, "" if share else fate))
    error = _("Validation RMSE") + (f" ({tag.unit})" if tag.unit else "")
    return pd.DataFrame(rows, columns=[_("Member"), _("Share (%)"), error, _("Note")])


def provenance_facts(model: Model) -> dict[str, str]:
    origin, cleaner = model.provenance, model.cleaner
    order = _("in time order") if origin.split.order == "time" else _("shuffled")
    facts = {
        _("Method"): origin.method,
        _("Settings"): describe_settings(origin.settings),
        _("Seed"): str(origin.seed),
        _("Trained on"): origin.trained_on.isoformat(),
        _("History files"): ", ".join(origin.files),
        _("History period"): period(*origin.period) if origin.period else "",
        _("Split"): f"{origin.split.shares}, {order}",
        _("Refitted"): _("On all rows. The scores are those from before the refit.")
        if origin.refitted
        else "",
        _("Forecast"): span(cleaner.horizon, cleaner.step) if cleaner.horizon else "",
        _("Targets"): ", ".join(tag.label for tag in cleaner.targets),
        _("Inputs"): ", ".join(tag.label for tag in cleaner.inputs),
        _("Cleaning"): " ".join(cleaner.recipe.sentences(cleaner.independent)),
    }
    return {name: fact for name, fact in facts.items() if fact}


def trust_statement(prediction: Prediction) -> tuple[bool, str]:
    """Whether the shift as a whole can be relied on, and why."""
    rows, good = len(prediction.status), prediction.count(Status.OK)
    sentences = [
        _("All {rows:,} rows are like those that the model learned from.").format(rows=rows)
        if good == rows
        else _("{good:,} of {rows:,} rows are like those that the model learned from.").format(
            good=good, rows=rows
        )
    ]
    if count := prediction.count(Status.CAUTION):
        sentence = ngettext("{:,} row needs caution.", "{:,} rows need caution.", count)
        sentences.append(sentence.format(count))
    if count := prediction.count(Status.NO_PREDICTION):
        sentence = ngettext("{:,} row has no prediction.", "{:,} rows have no prediction.", count)
        sentences.append(sentence.format(count))
    reliable = good >= 0.8 * rows
    for estimate in prediction.estimates:
        tested = prediction.model.provenance.metrics(estimate.tag.name, Part.TEST)
        if tested.r2 is not None and tested.r2 <= 0:
            reliable = False
            sentences.append(
                _("In its test, the model followed “{tag}” no better than an average.").format(
                    tag=estimate.tag.name
                )
            )
        found = estimate.uncorrected().metrics(prediction.rows(Status.OK))
        if found and found.rmse > _WORSE_THAN_TESTED * tested.rmse:
            reliable = False
            sentences.append(
                _(
                    "Against the measured “{tag}”, the model's error is over twice that of its "
                    "test: tell the performance engineer."
                ).format(tag=estimate.tag.name)
            )
    return reliable, " ".join(sentences)


def level_statement(estimate: TargetResult) -> str:
    mean, low, high = (
        quantity(float(summarise(estimate.predicted)), estimate.tag.unit, digits=4)
        for summarise in (np.nanmean, np.nanmin, np.nanmax)
    )
    return _("{mean} on average, from {low} to {high}.").format(mean=mean, low=low, high=high)


def accuracy_statement(estimate: TargetResult) -> str:
    width = float(np.nanmedian(estimate.high - estimate.low)) / 2
    sentence = _("Expect nine predictions in ten to be within {width} of the measured value.")
    if (coverage := estimate.coverage()) is not None:
        sentence += " " + _("In this file, {share:.0%} were.").format(share=coverage)
    if estimate.raw is not None:
        sentence += " " + _("Earlier measurements in the file have corrected later predictions.")
    return sentence.format(width=quantity(width, estimate.tag.unit, digits=2))


def rivals_table(estimate: TargetResult) -> pd.DataFrame:
    return metrics_table(_("Against measurements"), estimate.rivals().items(), estimate.tag.unit)


def reason_counts(prediction: Prediction) -> pd.DataFrame:
    flagged = pd.DataFrame({_("Status"): prediction.status, _("Reason"): prediction.reason})
    flagged = flagged[~prediction.rows(Status.OK)]
    return flagged.value_counts().rename(_("Rows")).reset_index()
