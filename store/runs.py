"""Finished runs: their scores, curves, predictions and models."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.base.language import N_, _
from engine.base.schema import Floats
from engine.model.model_file import dump_model
from engine.training.fitting import Trace
from engine.training.plan import Plan
from engine.training.run import Run
from store.blobs import DamagedError
from store.database import Database
from store.jobs import JobState, move_job
from store.packing import pack_array, unpack_array

_FILES = {
    "losses": N_("validation errors"),
    "trace": N_("training record"),
    "predicted": N_("predictions"),
    "model": N_("model"),
}


class DamagedRunError(DamagedError):
    def __init__(self, run_id: int, column: str) -> None:
        self.run_id, self.column = run_id, column

    def __str__(self) -> str:
        return _(
            "The file with the {content} of run #{run} is missing or damaged. Delete the run on "
            "its Model page and train it again, or ask an administrator to restore a backup."
        ).format(content=_(_FILES[self.column]), run=self.run_id)


@dataclass(frozen=True)
class RunRecord:
    id: int
    study_id: int
    plan: Plan
    error: float
    """On validation rows, over the targets' spread; the mean of the seeds."""
    seconds: float
    hidden: int | None
    evaluations: int

    @property
    def name(self) -> str:
        return f"{self.plan.title} #{self.id}"


def add_run(database: Database, job_id: int, run: Run) -> None:
    """Store the run and finish its job together, unless the job has been cancelled."""
    row: list[object] = [
        job_id,
        np.mean([trial.error for trial in run.trials]),
        np.mean([trial.seconds for trial in run.trials]),
        run.best.fit.trace.hidden,
        run.best.fit.trace.evaluations,
    ]
    files = [
        pack_array(np.array([trial.losses for trial in run.trials])),
        run.best.fit.trace.model_dump_json().encode(),
        pack_array(run.best.predicted),
        dump_model(run.model),
    ]
    scores = [
        (job_id, score.seed, score.target, score.part.key, m.rmse, m.mae, m.mape, m.r2)
        for trial in run.trials
        for score in trial.scores
        for m in [score.metrics]
    ]
    with database.transaction() as transaction:
        if move_job(transaction, job_id, JobState.DONE):
            row += [*map(transaction.keep, files), sum(map(len, files))]
            transaction.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            transaction.executemany("INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?)", scores)


def ranked_runs(database: Database, study_id: int) -> list[RunRecord]:
    """Best first, by validation rows alone. A refit ties with its original, and goes before it."""
    rows = database.rows(
        """
        SELECT id, plan, error, seconds, hidden, evaluations
        FROM runs JOIN jobs USING (id) WHERE study_id = ? ORDER BY error, id DESC
        """,
        study_id,
    )
    return [
        RunRecord(run_id, study_id, Plan.model_validate_json(plan), *rest)
        for run_id, plan, *rest in rows
    ]


def load_losses(database: Database, run_ids: Iterable[int]) -> dict[int, Floats]:
    """Each run's validation losses, as seeds by blocks. A run with a damaged file is left out."""
    losses = {}
    for run_id, name in database.rows("SELECT id, losses FROM runs WHERE id IN ?", list(run_ids)):
        with suppress(DamagedError):
            losses[run_id] = unpack_array(database.files.get(name))
    return losses


def mean_scores(database: Database, study_id: int, target: str) -> pd.DataFrame:
    """Each run's metrics over its seeds, in columns named like `test_rmse`."""
    scores = database.frame(
        """
        SELECT run_id, part, avg(rmse) AS rmse, stddev_samp(rmse) AS spread,
            avg(mae) AS mae, avg(mape) AS mape, avg(r2) AS r2
        FROM scores JOIN jobs ON jobs.id = run_id WHERE study_id = ? AND target = ? GROUP BY ALL
        """,
        study_id,
        target,
    ).set_index(["run_id", "part"])
    wide = pd.DataFrame(scores.unstack())
    return wide.set_axis([f"{column[1]}_{column[0]}" for column in wide.columns], axis=1)


def study_of(database: Database, run_id: int) -> tuple[int, Plan] | None:
    found = database.rows("SELECT study_id, plan FROM jobs WHERE id = ?", run_id)
    return (found[0][0], Plan.model_validate_json(found[0][1])) if found else None


def load_model_file(database: Database, run_id: int) -> bytes:
    return _file(database, run_id, "model")


def load_trace(database: Database, run_id: int) -> Trace:
    return Trace.model_validate_json(_file(database, run_id, "trace"))


def load_predicted(database: Database, run_id: int) -> Floats:
    return unpack_array(_file(database, run_id, "predicted"))


def has_damaged_file(database: Database, run_id: int) -> bool:
    try:
        for column in _FILES:
            _file(database, run_id, column)
    except DamagedError:
        return True
    return False


def _file(database: Database, run_id: int, column: str) -> bytes:
    try:
        return database.file(f"SELECT {column} FROM runs WHERE id = ?", run_id)
    except DamagedError as error:
        raise DamagedRunError(run_id, column) from error
