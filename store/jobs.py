"""Jobs and their states. A finished job never changes."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engine.base.language import N_
from engine.training.plan import Plan
from store.database import Database, GoneError, Transaction

_INTERRUPTED_TWICE = N_(
    "The server stopped twice while this job ran, so it was not started a third time."
)


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def finished(self) -> bool:
        return self not in (JobState.QUEUED, JobState.RUNNING)

    @property
    def lost(self) -> bool:
        """Whether it has ended without a run."""
        return self in (JobState.FAILED, JobState.CANCELLED)


@dataclass(frozen=True)
class JobRecord:
    id: int
    study_id: int
    plan: Plan
    state: JobState
    message: str
    owner: str

    @property
    def name(self) -> str:
        """Also that of its run."""
        return f"{self.plan.title} #{self.id}"


def add_job(
    transaction: Transaction, study_id: int, plan: Plan, owner: str = ""
) -> JobRecord | None:
    """None if the study has this plan already, done or under way: it would give the same run.

    It replaces an earlier try that came to nothing, and takes over the seeds which that finished.
    """
    same, key = "FROM jobs WHERE study_id = ? AND plan = ?", [study_id, plan.model_dump_json()]
    if transaction.execute(f"{same} AND state NOT IN ('failed', 'cancelled')", key).fetchall():
        return None
    tries = [
        job_id for (job_id,) in transaction.execute(f"DELETE {same} RETURNING id", key).fetchall()
    ]
    [(job_id,)] = transaction.execute(
        "INSERT INTO jobs (study_id, plan, state, created, owner) VALUES (?, ?, 'queued', ?, ?) "
        "RETURNING id",
        [*key, datetime.now(), owner],
    ).fetchall()
    for earlier in tries:
        transaction.execute("UPDATE seeds SET job_id = ? WHERE job_id = ?", [job_id, earlier])
    return JobRecord(job_id, study_id, plan, JobState.QUEUED, "", owner)


def move_job(transaction: Transaction, job_id: int, state: JobState, message: str = "") -> bool:
    """False if the job had finished already."""
    moved = transaction.execute(
        "UPDATE jobs SET state = ?, message = ? WHERE id = ? AND state IN ('queued', 'running')",
        [state.value, message, job_id],
    ).fetchone() == (1,)
    if moved and state in (JobState.DONE, JobState.CANCELLED):
        transaction.execute("DELETE FROM seeds WHERE job_id = ?", [job_id])
    return moved


def recover_jobs(transaction: Transaction) -> None:
    """After a crash. A job restarts only once, in case it is what brings the server down."""
    transaction.execute(
        "UPDATE jobs SET state = 'failed', message = ? WHERE state = 'running' AND interrupted",
        [_INTERRUPTED_TWICE],
    )
    transaction.execute(
        "UPDATE jobs SET state = 'queued', interrupted = true WHERE state = 'running'"
    )


def find_job(database: Database, job_id: int) -> JobRecord:
    if found := _jobs(database, "id = ?", job_id):
        return found[0]
    raise GoneError


def jobs_of(database: Database, study_id: int) -> list[JobRecord]:
    return _jobs(database, "study_id = ?", study_id)


def unfinished_jobs(database: Database) -> list[JobRecord]:
    return _jobs(database, "state IN ('queued', 'running')")


def _jobs(database: Database, condition: str, *parameters: object) -> list[JobRecord]:
    query = (
        f"SELECT id, study_id, plan, state, message, owner FROM jobs WHERE {condition} ORDER BY id"
    )
    return [
        JobRecord(job_id, study_id, Plan.model_validate_json(plan), JobState(state), message, owner)
        for job_id, study_id, plan, state, message, owner in database.rows(query, *parameters)
    ]
