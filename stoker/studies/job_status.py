"""How far a study's jobs have come."""

from typing import NamedTuple

from stoker.server.workspace import Workspace
from store.jobs import JobRecord, jobs_of
from store.jobs import JobState as JobState


class JobStatus(NamedTuple):
    active: list[JobRecord]
    unsuccessful: list[JobRecord]
    """Failed or cancelled, oldest first."""
    done: int


def job_status(workspace: Workspace, study_id: int) -> JobStatus:
    jobs = jobs_of(workspace.database, study_id)
    return JobStatus(
        [job for job in jobs if not job.state.finished],
        [job for job in jobs if job.state in (JobState.FAILED, JobState.CANCELLED)],
        sum(job.state == JobState.DONE for job in jobs),
    )
