"""How far a study's jobs have come."""

from typing import NamedTuple

from engine.base.language import _
from stoker.server.workspace import Workspace
from store.jobs import JobRecord, jobs_of
from store.jobs import JobState as JobState


class JobStatus(NamedTuple):
    active: list[JobRecord]
    unsuccessful: list[JobRecord]
    """Failed or cancelled, oldest first."""
    done: int

    @property
    def all_done(self) -> bool:
        return not (self.active or self.unsuccessful)


def job_status(workspace: Workspace, study_id: int) -> JobStatus:
    jobs = jobs_of(workspace.database, study_id)
    return JobStatus(
        [job for job in jobs if not job.state.finished],
        [job for job in jobs if job.state in (JobState.FAILED, JobState.CANCELLED)],
        sum(job.state == JobState.DONE for job in jobs),
    )


def why_no_run(job: JobRecord) -> str:
    method = job.plan.title
    if job.state == JobState.FAILED:
        return _("{method} failed. {reason}").format(method=method, reason=_(job.message))
    if job.state == JobState.CANCELLED:
        return _("{method} was cancelled.").format(method=method)
    return _("{method} has not finished yet.").format(method=method)
