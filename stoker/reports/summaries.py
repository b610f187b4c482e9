"""Tables and sentences that pages, workbooks and the command line share."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import pandas as pd

from engine.base.formatting import duration, period, quantity, titled
from engine.base.language import N_, _
from engine.base.options import options_of, spell
from engine.data.split import Part
from engine.data.table import Table
from engine.data.timeline import sampling_step
from engine.model.doubts import model_doubts
from engine.model.metrics import Metrics
from engine.model.model import Model, Setting
from engine.study.prepared import Prepared
from engine.study.recipe import Rule
from engine.training.fitting import Trace
from stoker.reports.delays import span

ABOUT_BANDS = N_(
    "On the validation and test rows, which the model did not train on. Bias is the mean of "
    "measured − predicted, so above zero the model reads low. A band includes its lower end."
)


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


def kept_sentence(prepared: Prepared) -> str:
    """Rows that went into a mean, or that have no lab value, are no loss and do not count."""
    counts = np.bincount(prepared.verdict, minlength=len(Rule))
    kept, rows = counts[Rule.KEPT] + counts[Rule.AVERAGED], counts.sum()
    sentence = _("{kept:,} of {rows:,} rows are kept ({share:.1%}).")
    if counts[Rule.NO_TARGET] + counts[Rule.BETWEEN_SAMPLES] > rows / 2:
        sentence = _("{kept:,} rows are kept, with a measured target. The others give history.")
    sentence = sentence.format(kept=kept, rows=rows, share=kept / rows)
    if counts[Rule.AVERAGED]:
        sentence += " " + _("They make {count:,} means.").format(count=counts[Rule.KEPT])
    if count := int((prepared.stood_in & prepared.kept).sum()):
        sentence += " " + _(
            "In {count:,} of them, an estimate stands in for a gap or a state code in an input."
        ).format(count=count)
    return sentence


def removal_counts(prepared: Prepared) -> pd.DataFrame:
    """Rows per rule and part, for the rules that took any."""
    cells = prepared.verdict.astype(np.intp) * len(Part) + prepared.part
    counts = np.bincount(cells, minlength=len(Rule) * len(Part)).reshape(len(Rule), len(Part))
    table = pd.DataFrame(counts, columns=[part.label for part in Part])
    table.insert(0, _("Rule"), [rule.label for rule in Rule])
    table[_("Total")] = counts.sum(axis=1)
    return table.iloc[np.flatnonzero(counts.any(axis=1))]


def metric_titles(unit: str) -> dict[str, str]:
    return {
        "rmse": titled(_("RMSE"), unit),
        "mae": titled(_("MAE"), unit),
        "mape": _("MAPE (%)"),
        "r2": _("R²"),
    }


def score_figures(model: Model, target: int) -> dict[str, str]:
    """A model's scores on the test rows, under titles in plain words."""
    tag = model.cleaner.targets[target]
    scores = model.provenance.metrics(tag.name, Part.TEST)
    return {
        _("Typical error (RMSE)"): quantity(scores.rmse, tag.unit),
        _("Mean error (MAE)"): quantity(scores.mae, tag.unit),
        _("Relative error (MAPE)"): "–" if scores.mape is None else quantity(scores.mape, "%", 2),
        _("Variation explained (R²)"): "–" if scores.r2 is None else f"{scores.r2:.3f}",
        _("Inside the 90% interval"): f"{model.provenance.coverage[target]:.0%}",
    }


def doubt_sentences(model: Model, target: int | None = None) -> list[str]:
    """What the model's test gives cause to doubt, of one target or of all."""
    doubts = (doubt for doubt in model_doubts(model) if target in (None, doubt.target))
    return [_("Caution: {reason}.").format(reason=doubt.reason) for doubt in doubts]


def metrics_table(heading: str, rows: Iterable[tuple[str, Metrics]], unit: str) -> pd.DataFrame:
    titles = metric_titles(unit)
    cells = [(name, m.rows, *(getattr(m, metric) for metric in titles)) for name, m in rows]
    table = pd.DataFrame(cells, columns=[heading, _("Rows"), *titles.values()])
    return table.astype(dict.fromkeys(titles.values(), float))


def score_table(model: Model, target: int) -> pd.DataFrame:
    tag = model.cleaner.targets[target]
    scores = [(part.label, model.provenance.metrics(tag.name, part)) for part in Part]
    return metrics_table(_("Part"), scores, tag.unit)


def band_table(bands: pd.DataFrame, label: str, unit: str) -> pd.DataFrame:
    titles = {
        "band": _("Band of {tag}").format(tag=label),
        "rows": _("Rows"),
        "bias": titled(_("Bias"), unit),
        "rmse": metric_titles(unit)["rmse"],
    }
    return bands[list(titles)].rename(columns=titles)


def candidates_table(model: Model, trace: Trace, target: int) -> pd.DataFrame:
    """The blend, and then each candidate that competed for a place in it."""
    tag = model.cleaner.targets[target]
    blend = model.provenance.metrics(tag.name, Part.VALIDATION).rmse
    rows: list[tuple[str, float, float | None, str]] = [(_("The blend"), 100, blend, "")]
    for candidate in sorted(trace.candidates, key=lambda candidate: -candidate.weight):
        if candidate.target == target:
            fate = _("Dropped early") if candidate.validation_rmse is None else _("Not needed")
            share = 100 * candidate.weight
            rows.append(
                (_(candidate.name), share, candidate.validation_rmse, "" if share else fate)
            )
    error = titled(_("Validation RMSE"), tag.unit)
    return pd.DataFrame(rows, columns=[_("Member"), _("Share (%)"), error, _("Note")])


def provenance_facts(model: Model) -> dict[str, str]:
    origin, cleaner = model.provenance, model.cleaner
    order = _("in time order") if origin.split.order == "time" else _("shuffled")
    facts = {
        _("Method"): _(origin.method),
        _("Settings"): describe_settings(origin.settings),
        _("Seed"): str(origin.seed),
        _("Trained on"): origin.trained_on.isoformat(),
        _("History files"): ", ".join(origin.files),
        _("History period"): period(*origin.period) if origin.period else "",
        _("Split"): f"{origin.split.shares}, {order}",
        _("Refitted"): _("With the test rows too. The scores are those from before the refit.")
        if origin.refitted
        else "",
        _("Forecast"): span(cleaner.horizon, cleaner.step) if cleaner.horizon else "",
        _("Targets"): ", ".join(tag.label for tag in cleaner.targets),
        _("Inputs"): ", ".join(tag.label for tag in cleaner.inputs),
        _("Cleaning"): " ".join(cleaner.recipe.sentences(cleaner.independent)),
    }
    return {name: fact for name, fact in facts.items() if fact}


def describe_settings(settings: Mapping[str, Setting]) -> str:
    """A model file may hold a setting that no method has now. That one keeps its stored name."""
    return "; ".join(
        _("{setting}: {value}").format(
            setting=_(_setting_titles().get(name, name)),
            value=spell(value) if isinstance(value, str | bool) else value,
        )
        for name, value in settings.items()
        if value is not None
    )


@cache
def _setting_titles() -> dict[str, str]:
    """A setting's name means the same in every method."""
    # Imported late, since a prediction that names no setting has no need of the methods.
    from engine.optimisers.searches import SEARCHES
    from engine.training.catalogue import METHODS, settings_of

    return {
        name: option.title
        for method in (*METHODS, *(f"{search}-bp" for search in SEARCHES))
        for name, option in options_of(settings_of(method)).items()
    }
