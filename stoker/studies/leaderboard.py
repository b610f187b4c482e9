"""A study's runs side by side. Validation rows set the order and the verdicts."""

from collections.abc import Sequence

import pandas as pd

from engine.analysis.comparison import too_close_to_call
from engine.base.formatting import titled
from engine.base.language import _
from engine.data.split import Part
from engine.training.plan import LINEAR, MEAN, PERSISTENCE
from stoker.reports.summaries import describe_settings, metric_titles
from stoker.server.workspace import Workspace
from store.runs import RunRecord as RunRecord
from store.runs import load_losses, load_model_file, mean_scores, ranked_runs
from store.studies import list_studies

MOST_LISTED = 30
MOST_DRAWN = 10


def ranking(workspace: Workspace, study_id: int) -> list[RunRecord]:
    """The study's finished runs, best first."""
    return ranked_runs(workspace.database, study_id)


def run_file(workspace: Workspace, run_id: int) -> bytes:
    return load_model_file(workspace.database, run_id)


def shortlist(
    runs: Sequence[RunRecord], most: int = MOST_LISTED, linked: str | None = None
) -> list[RunRecord]:
    """The best of the ranked runs, the baselines, and the run that a link names."""
    return [
        run
        for rank, run in enumerate(runs)
        if rank < most or str(run.id) == linked or run.plan.is_baseline
    ]


def verdicts(workspace: Workspace, runs: Sequence[RunRecord]) -> dict[int, str]:
    """A few words on each of a study's ranked runs, or of their shortlist."""
    baselines = {run.plan.method: run for run in runs if run.plan.is_baseline}
    tied = _tied(workspace, runs[0], runs[1:])

    def verdict(run: RunRecord) -> str:
        unbeaten = [name for name, other in baselines.items() if run.error >= other.error]
        if not run.plan.is_baseline and {MEAN, LINEAR} <= set(unbeaten):
            return _("Beats neither baseline")
        if run.error == runs[0].error:
            return _("Best")
        if run.id in tied:
            return _("Too close to call")
        if run.plan.is_baseline:
            return _("Baseline")
        if PERSISTENCE in unbeaten:
            return _("Worse than persistence")
        return _("Worse than linear") if LINEAR in unbeaten else _("Behind the best")

    return {run.id: verdict(run) for run in runs}


def _tied(workspace: Workspace, best: RunRecord, others: Sequence[RunRecord]) -> set[int]:
    losses = load_losses(workspace.database, [run.id for run in (best, *others)])
    return {run.id for run in others if too_close_to_call(losses[run.id], losses[best.id])}


def standings(
    workspace: Workspace, study_id: int, runs: Sequence[RunRecord], target: str
) -> pd.DataFrame:
    """One row per run, indexed by its id; metrics are named like `test_rmse`."""
    table = pd.DataFrame(
        {
            "run": [run.name for run in runs],
            "verdict": list(verdicts(workspace, runs).values()),
            "seeds": [run.plan.repeats for run in runs],
            "hidden": pd.array([run.hidden for run in runs], dtype="Int64"),
            "evaluations": pd.array([run.evaluations or None for run in runs], dtype="Int64"),
            "seconds": [run.seconds for run in runs],
            "settings": [describe_settings(run.plan.settings) for run in runs],
        },
        index=[run.id for run in runs],
    )
    return table.join(mean_scores(workspace.database, study_id, target))


def column_titles(unit: str) -> dict[str, str]:
    """Every column of the standings, in the order shown."""
    parts = (Part.VALIDATION, Part.TEST, Part.TRAINING)
    metrics = metric_titles(unit)
    metrics = {"rmse": metrics["rmse"], "spread": titled(_("RMSE spread"), unit)} | metrics
    return {
        "run": _("Run"),
        "verdict": _("Verdict"),
        **{
            f"{part.key}_{metric}": _("{part} {metric}").format(part=part.label, metric=title)
            for part in parts
            for metric, title in metrics.items()
        },
        "seeds": _("Seeds"),
        "hidden": _("Hidden units"),
        "evaluations": _("Evaluations"),
        "seconds": _("Seconds per seed"),
        "settings": _("Changed settings"),
    }


def headline(workspace: Workspace, runs: Sequence[RunRecord]) -> str:
    """Who leads, and whether that was worth more than a straight line."""
    best = runs[0]
    linear = next((run for run in runs if run.plan.is_baseline and run.plan.method == LINEAR), None)
    if best.plan.is_baseline or linear is None:
        return _("The baseline {run} leads: no other method has beaten it yet.").format(
            run=best.name
        )
    if _tied(workspace, best, [linear]):
        sentence = _(
            "{run} leads, with {gain:.0%} less validation error than the linear model. "
            "The validation rows are too few or too alike to prove that lead."
        )
    else:
        sentence = _("{run} leads, with {gain:.0%} less validation error than the linear model.")
    return sentence.format(run=best.name, gain=1 - best.error / linear.error)


def models_on_offer(workspace: Workspace, linked: str | None) -> dict[int, str]:
    """The run that a link names, and the best of each study that has more than baselines."""
    offered = {}
    for record in list_studies(workspace.database):
        runs = ranked_runs(workspace.database, record.id)
        best = runs[:1] if any(not run.plan.is_baseline for run in runs) else []
        for run in runs:
            if str(run.id) == linked or run in best:
                kind = " · " + _("Forecast") if record.study.horizon else ""
                offered[run.id] = f"{record.name} · {run.name}{kind}"
    return offered
