"""A study's runs side by side. Validation rows set the order and the verdicts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from engine.analysis.comparison import too_close_to_call
from engine.base.formatting import titled
from engine.base.language import N_, _
from engine.data.split import Part
from engine.training.plan import LINEAR, MEAN, PERSISTENCE
from stoker.reports.summaries import describe_settings, metric_titles
from stoker.server.workspace import Workspace
from stoker.studies.job_status import job_status
from store.runs import (
    DamagedRunError,
    has_damaged_file,
    load_losses,
    load_model_file,
    mean_scores,
    ranked_runs,
)
from store.runs import RunRecord as RunRecord
from store.studies import list_studies

MOST_LISTED = 30
MOST_DRAWN = 10
_MOST_NAMED = 5


class _Wording(NamedTuple):
    name: str
    same: str
    worse: str


_WORDINGS = {
    MEAN: _Wording(N_("the mean"), N_("Same as the mean"), N_("Worse than the mean")),
    LINEAR: _Wording(N_("the linear model"), N_("Same as linear"), N_("Worse than linear")),
    PERSISTENCE: _Wording(
        N_("persistence"), N_("Same as persistence"), N_("Worse than persistence")
    ),
}


def ranking(workspace: Workspace, study_id: int) -> list[RunRecord]:
    """The study's finished runs, best first."""
    return ranked_runs(workspace.database, study_id)


def run_file(workspace: Workspace, run_id: int) -> bytes:
    return load_model_file(workspace.database, run_id)


def is_damaged(workspace: Workspace, run_id: int) -> bool:
    return has_damaged_file(workspace.database, run_id)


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
    best, baselines = runs[0], [run for run in runs if run.plan.is_baseline]
    tied, whole = _tied(workspace, best, runs[1:]), job_status(workspace, best.study_id).all_done

    def verdict(run: RunRecord) -> str:
        unbeaten = [one for one in baselines if not (run.plan.is_baseline or _beats(run, one))]
        if len(runs) == 1:
            return _("The only run")
        if {MEAN, LINEAR} <= {one.plan.method for one in unbeaten}:
            if any(one.plan.method == PERSISTENCE for one in baselines):  # There are three.
                return _("Beats neither mean nor linear")
            return _("Beats neither baseline")
        if same := next((one for one in unbeaten if not _beats(one, run)), None):
            return _(_WORDINGS[same.plan.method].same)
        if not _beats(best, run):
            return _("Best") if whole else _("Best so far")
        if tied.get(run.id):
            return _("Too close to call")
        if run.plan.is_baseline:
            return _("Baseline")
        if run.id not in tied:
            return _("No verdict: damaged file")
        return _(_WORDINGS[unbeaten[0].plan.method].worse) if unbeaten else _("Behind the best")

    return {run.id: verdict(run) for run in runs}


def _beats(run: RunRecord, other: RunRecord) -> bool:
    """By more than rounding: two ways to the same fit need not agree in their last digits."""
    alike = math.isclose(run.error, other.error, rel_tol=1e-6, abs_tol=1e-9)
    return run.error < other.error and not alike


def _tied(workspace: Workspace, best: RunRecord, others: Sequence[RunRecord]) -> dict[int, bool]:
    """Whether each is too close to the best to call. One that cannot be tested is left out."""
    losses = load_losses(workspace.database, [run.id for run in (best, *others)])
    return {
        run.id: too_close_to_call(losses[run.id], losses[best.id])
        for run in others
        if run.id in losses and best.id in losses
    }


def missing_evidence(workspace: Workspace, runs: Sequence[RunRecord]) -> list[str]:
    """A warning for each run that the paired test cannot read."""
    losses = load_losses(workspace.database, [run.id for run in runs])
    warning = _("No lead or tie that involves {run} can be tested. {reason}")
    return [
        warning.format(run=run.name, reason=DamagedRunError(run.id, "losses"))
        for run in runs
        if run.id not in losses
    ]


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
    """Who leads and by how much, after any warning that the comparison is not whole."""
    jobs, lead = job_status(workspace, runs[0].study_id), _lead(workspace, runs)
    if not jobs.all_done:
        lead = _("So far: {}").format(lead)
    if lost := list(dict.fromkeys(job.plan.title for job in jobs.unsuccessful)):
        names = ", ".join(lost[:_MOST_NAMED]) + (", …" if lost[_MOST_NAMED:] else "")
        return _("The comparison is incomplete: {methods} did not finish. {lead}").format(
            methods=names, lead=lead
        )
    return lead


def _lead(workspace: Workspace, runs: Sequence[RunRecord]) -> str:
    """The best run against the strongest baseline, which is not always the linear model."""
    best, rival = runs[0], next((run for run in runs if run.plan.is_baseline), None)
    if len(runs) == 1:
        return _("{run} is the only finished run.").format(run=best.name)
    if rival is None:
        return _("{run} leads, but there is no baseline to compare it with.").format(run=best.name)
    if not _beats(best, rival):
        if equal := [run for run in runs if not (run.plan.is_baseline or _beats(rival, run))]:
            sentence = _("No method beats the baseline {baseline}: {run} only equals it.")
            return sentence.format(baseline=rival.name, run=equal[0].name)
        sentence = _("The baseline {run} leads: no other method has beaten it yet.")
        return sentence.format(run=rival.name)
    sentences = [
        _("{run} leads, with {gain} less validation error than {baseline}.").format(
            run=best.name,
            gain=_percentage(1 - best.error / rival.error),
            baseline=_(_WORDINGS[rival.plan.method].name),
        )
    ]
    if (tied := _tied(workspace, best, [rival]).get(rival.id)) is None:
        sentences.append(_("That lead cannot be tested, because a stored file is damaged."))
    elif tied:
        sentences.append(_("The validation rows are too few or too alike to prove that lead."))
    if not any(run.plan.is_baseline and run.plan.method == LINEAR for run in runs):
        sentences.append(_("There is no linear baseline to compare it with."))
    return " ".join(sentences)


def _percentage(share: float) -> str:
    """Never rounded to nothing, or to all."""
    if share < 0.01:
        return _("under 1%")
    return _("over 99%") if share > 0.99 else f"{share:.0%}"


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
