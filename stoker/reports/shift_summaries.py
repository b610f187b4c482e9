"""How far to trust a predicted shift, on the page, in the workbook and on the command line."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.analysis.figures import KINDS, Answer, Figures
from engine.base.formatting import moment, quantity
from engine.base.language import _, ngettext
from engine.data.ordering import arrange
from engine.data.split import Part
from engine.model.result import Prediction, TargetResult
from engine.model.trust import Status
from stoker.reports.figures import alarm_statement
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


def accuracy_statement(estimate: TargetResult) -> str:
    width = float(np.nanmedian(estimate.high - estimate.low)) / 2
    sentence = _("The 90% interval is typically ± {width}.")
    if (coverage := estimate.coverage()) is not None:
        sentence += " " + _("{share:.0%} of the measurements in this file fell inside it.").format(
            share=coverage
        )
    if estimate.raw is not None and estimate.measured is None:
        sentence += " " + _("This file has no measurement; those of earlier shifts corrected it.")
    elif estimate.raw is not None:
        sentence += " " + _("Earlier measurements have corrected later predictions.")
    return sentence.format(width=quantity(width, estimate.tag.unit, digits=2))


def concerns(answer: Answer) -> list[str]:
    """What an operator should look into in this shift, if anything."""
    prediction, found = answer.prediction, []
    reliable, statement = trust_statement(prediction)
    for target, estimate in enumerate(prediction.estimates):
        figures = Figures.of(answer, target)
        if figures.has_limits and any(len(figures.outside(kind)) for kind in KINDS):
            found.append(f"{estimate.tag.name}: {alarm_statement(figures, estimate.tag.unit)}")
    return found if reliable else [statement, *found]


def latest_row(prediction: Prediction) -> tuple[int, str]:
    """The newest row, even if it has no prediction, and its time with any doubt about it."""
    order = arrange(prediction.shift, prediction.model.cleaner.step)[0]
    moments = prediction.moments().iloc[order].dropna()
    row = int(moments.index[-1] if len(moments) else order[-1])
    timed = prediction.time is not None and len(moments)
    facts = [_("For {time}").format(time=moment(moments.iloc[-1])) if timed else _("Last row")]
    if (status := Status(prediction.results.status[row])) != Status.OK:
        facts.append(f"{status.label}: {prediction.results.reason[row]}")
    return row, " · ".join(facts)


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
