"""Jobs and their states. A finished job never changes."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engine.training import Plan
from store.database import Cursor, Database


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def finished(self) -> bool:
        return self not in (State.QUEUED, State.RUNNING)


@dataclass(frozen=True)
class JobRecord:
    id: int
    study_id: int
    plan: Plan
    state: State
    message: str


def add_job(cursor: Cursor, study_id: int, plan: Plan) -> JobRecord | None:
    """None if the study has this plan already, done or under way: it would give the same run."""
    added = cursor.execute(
        """
        INSERT INTO jobs (study_id, plan, state, created) SELECT $1, $2, 'queued', $3
        WHERE NOT EXISTS (
            FROM jobs WHERE study_id = $1 AND plan = $2 AND state NOT IN ('failed', 'cancelled')
        ) RETURNING id
        """,
        [study_id, plan.model_dump_json(), datetime.now()],
    ).fetchone()
    return JobRecord(added[0], study_id, plan, State.QUEUED, "") if added else None


def move_job(cursor: Cursor, job_id: int, state: State, message: str = "") -> bool:
    """False if the job had finished already."""
    moved = cursor.execute(
        "UPDATE jobs SET state = ?, message = ? WHERE id = ? AND state IN ('queued', 'running')",
        [state.value, message, job_id],
    ).fetchone()
    return moved == (1,)


def jobs_of(database: Database, study_id: int) -> list[JobRecord]:
    return _jobs(database, "study_id = ?", study_id)


def unfinished_jobs(database: Database) -> list[JobRecord]:
    return _jobs(database, "state IN ('queued', 'running')")


def _jobs(database: Database, condition: str, *parameters: object) -> list[JobRecord]:
    query = f"SELECT id, study_id, plan, state, message FROM jobs WHERE {condition} ORDER BY id"
    return [
        JobRecord(job_id, study_id, Plan.model_validate_json(plan), State(state), message)
        for job_id, study_id, plan, state, message in database.rows(query, *parameters)
    ]
