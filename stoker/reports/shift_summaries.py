"""What is said about a predicted shift, on the page, in the workbook and on the command line."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from engine.analysis.figures import Answer, by_shift, worst_periods
from engine.base.formatting import moment, quantity
from engine.base.language import _, ngettext
from engine.data.split import Part
from engine.data.timeline import sampling_step
from engine.model.result import Prediction, TargetResult
from engine.model.trust import Status
from engine.study.recipe import Range
from stoker.reports.delays import span
from stoker.reports.summaries import doubt_sentences, metrics_table

_WORSE_THAN_USUAL = 2
_MOSTLY = 0.8


def trust_statement(prediction: Prediction, warning: str = "") -> tuple[bool, str]:
    """Whether the shift as a whole can be relied on, and why. Any `warning` and doubt lead."""
    rows, good = len(prediction.status), prediction.count(Status.OK)
    mostly_good = good >= _MOSTLY * rows
    doubts = [warning] if warning else []
    for target in range(len(prediction.estimates)):
        doubts += _doubts(prediction, target, mostly_good)
    flagged, sound = [], []
    if count := prediction.count(Status.CAUTION):
        sentence = ngettext("{:,} row needs caution.", "{:,} rows need caution.", count)
        flagged.append(sentence.format(count))
    if count := prediction.count(Status.NO_PREDICTION):
        sentence = ngettext("{:,} row has no prediction.", "{:,} rows have no prediction.", count)
        flagged.append(sentence.format(count))
    for target, estimate in enumerate(prediction.estimates):
        if count := prediction.ignored(target):
            sentence = ngettext(
                "{count:,} measurement of “{tag}” was ignored.",
                "{count:,} measurements of “{tag}” were ignored.",
                count,
            )
            flagged.append(sentence.format(count=count, tag=estimate.tag.name))
    if good == rows and not doubts:
        sound.append(_("Every row is like those that the model learned from."))
    elif good and not doubts:
        sentence = _("{good:,} of {rows:,} rows are like those that the model learned from.")
        sound.append(sentence.format(good=good, rows=rows))
    reliable = mostly_good and not doubts
    return reliable, " ".join(sound + flagged if reliable else doubts + flagged + sound)


def _doubts(prediction: Prediction, target: int, mostly_good: bool) -> Iterator[str]:
    """About the model as a whole: those of its test, unless lifted, and that of this shift."""
    model, estimate = prediction.model, prediction.estimates[target]
    if estimate.raw is None or not mostly_good:
        yield from doubt_sentences(model, target)
    found = estimate.uncorrected().metrics(prediction.rows(Status.OK))
    if found and found.rmse > _WORSE_THAN_USUAL * model.usual_error(target):
        yield _(
            "Against the measured “{tag}”, the model's error is over twice its usual: tell the "
            "performance engineer."
        ).format(tag=estimate.tag.name)


def level_statement(prediction: Prediction, estimate: TargetResult) -> str:
    mean, low, high = (
        quantity(float(summarise(estimate.predicted)), estimate.tag.unit, digits=4)
        for summarise in (np.nanmean, np.nanmin, np.nanmax)
    )
    sentence = _("{mean} on average, from {low} to {high}.").format(mean=mean, low=low, high=high)
    if low == high:
        sentence = f"{mean}."
    if not estimate.forecast:
        return sentence
    ahead = span(prediction.model.cleaner.horizon, prediction.model.cleaner.step)
    return _("Forecast {ahead} ahead.").format(ahead=ahead) + " " + sentence


def accuracy_statement(estimate: TargetResult) -> str:
    width = float(np.nanmedian(estimate.high - estimate.low)) / 2
    sentence = _("The 90% interval is typically ± {width}.")
    if (coverage := estimate.coverage()) is not None:
        sentence += " " + _("{share:.0%} of the measurements in this file fell inside it.").format(
            share=coverage
        )
    if estimate.raw is not None:
        sentence += " " + _("Earlier measurements have corrected later predictions.")
    return sentence.format(width=quantity(width, estimate.tag.unit, digits=2))


def alarm_statement(prediction: Prediction, estimate: TargetResult, alarm: Range) -> str:
    if alarm.low is None and alarm.high is None:
        return ""
    if rows := int(alarm.excludes(estimate.predicted).sum()):
        time = span(rows, sampling_step(prediction.shift))
        return _("It was outside its limits for {time}.").format(time=time)
    return _("It stayed within its limits.")


def concerns(answer: Answer) -> list[str]:
    """What an operator should look into in this shift, if anything."""
    prediction, found = answer.prediction, []
    reliable, statement = trust_statement(prediction)
    for estimate in prediction.estimates:
        if (alarm := answer.setup.alarm(estimate.tag.name)).excludes(estimate.predicted).any():
            found.append(f"{estimate.tag.name}: {alarm_statement(prediction, estimate, alarm)}")
    return found if reliable else [statement, *found]


def errors_table(prediction: Prediction, estimate: TargetResult) -> pd.DataFrame:
    """Empty if nothing was measured."""
    rivals = estimate.rivals()
    compared = {
        _("All rows"): None if rivals else estimate.metrics(),
        **rivals,
        _("Rows marked OK"): estimate.metrics(prediction.rows(Status.OK)),
        _("The model's test"): prediction.model.provenance.metrics(estimate.tag.name, Part.TEST),
    }
    rows = [(name, metrics) for name, metrics in compared.items() if metrics and estimate.metrics()]
    return metrics_table(_("Against measurements"), rows, estimate.tag.unit)


def reason_counts(prediction: Prediction) -> pd.DataFrame:
    status = prediction.status.map({status.value: status.label for status in Status})
    flagged = pd.DataFrame({_("Status"): status, _("Reason"): prediction.reason})
    return flagged[prediction.reason != ""].value_counts().rename(_("Rows")).reset_index()


def shifts_table(answer: Answer, target: int, hours: Sequence[int] | None) -> pd.DataFrame:
    """A row for each working shift in the file; without `hours`, one for the whole."""
    prediction = answer.prediction
    estimate, step = prediction.estimates[target], sampling_step(prediction.shift)
    alarm = answer.setup.alarm(estimate.tag.name)
    figures = by_shift(prediction.course(estimate), alarm, hours)
    timed = isinstance(figures.index, pd.DatetimeIndex)
    table = pd.DataFrame(
        {
            _("Shift"): [
                moment(start) if timed else _("The whole file") for start in figures.index
            ],
            _("Average"): figures["average"],
            _("Actual"): figures["actual"],
            _("Expected"): figures["expected"],
            _("Outside limits"): [span(rows, step) for rows in figures["outside"]],
            _("Rows ok (%)"): figures["ok"],
        }
    )
    unused = [] if alarm in answer.setup.alarms else [_("Outside limits")]
    return table.drop(columns=unused).dropna(axis=1, how="all")


def compare_shifts(answers: Mapping[str, Answer], target: int) -> pd.DataFrame:
    tables = [
        shifts_table(one, target, None).assign(**{_("Shift"): name})
        for name, one in answers.items()
    ]
    return pd.concat(tables)


def worst_table(answer: Answer, target: int) -> pd.DataFrame:
    prediction = answer.prediction
    estimate, step = prediction.estimates[target], sampling_step(prediction.shift)
    worst = worst_periods(prediction.course(estimate), answer.setup.alarm(estimate.tag.name))
    return pd.DataFrame(
        {
            _("Worst periods, from"): [moment(start) for start in worst["start"]],
            _("Lasting"): [span(rows, step) for rows in worst["rows"]],
            _("Peak"): worst["peak"].to_numpy(),
        }
    )
