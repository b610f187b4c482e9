"""A study with many runs, and the pages that list them."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.waiting.programs import Step
from benchmarks.waiting.stopwatch import Stopwatch
from engine.data.split import Split
from engine.data.table import Source, Table
from engine.reading import read_table
from engine.study.preparation import prepare
from engine.study.prepared import Prepared
from engine.study.proposal import propose
from engine.training.plan import Plan, baselines_of
from engine.training.run import Run, make_run
from engine.training.trial import run_trial
from store.database import Database
from store.datasets import add_dataset
from store.jobs import add_job
from store.runs import add_run
from store.studies import add_study

_TRAINED = 8


def store_study(folder: Path, runs: int) -> None:
    """Only a few runs are trained. The others repeat them under further seeds."""
    sources = [Source("history.csv", (folder / "history.csv").read_bytes())]
    table = read_table(sources)
    prepared = prepare(table, propose(table, ("Target",), Split()).study)
    plans = [
        *baselines_of(prepared.study),
        *(Plan(method="elm", seed=seed) for seed in range(runs - 2)),
    ]
    trained = [_train(table, prepared, plan) for plan in plans[: 2 + _TRAINED]]
    with closing(Database(folder / "data")) as database:
        with database.transaction() as cursor:
            study_id = add_study(cursor, add_dataset(cursor, sources, table), prepared.study)
            jobs = [add_job(cursor, study_id, plan) for plan in plans]
        for job, run in zip(filter(None, jobs), trained + trained[2:] * runs, strict=False):
            add_run(database, job.id, run)


def _train(table: Table, prepared: Prepared, plan: Plan) -> Run:
    attempts = [run_trial(prepared, plan, plan.seed, lambda *news: None)]
    return make_run(table, ["history.csv"], prepared, plan, lambda _tasks: attempts)


def review(watch: Stopwatch, _folder: Path) -> Iterator[Step]:
    step, click = watch.step, watch.click
    # As if the engineer had come this way, so that the history and the charts' code are loaded.
    watch.user.open("clean")
    watch.user.see("Correlation with")
    yield step("Train: open", click("Next: train"), "runs are finished")
    yield step("Leaderboard: open", click("Next: see the leaderboard"), "Convergence.*Measured")
    yield step("Leaderboard: show every metric", watch.press("Show every metric"))
    yield watch.download("Leaderboard: download", "Download")
    yield step("Model: open", click("Next: look at the best"), "Findings.*Measured")
    yield step("Model: choose another run", watch.choose("Run", "ELM #10"))
