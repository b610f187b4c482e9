import itertools
import os

import psutil
import pytest
from plants import plant, quick
from workspaces import ENGINEER, finish, opened, start, wait_until

from engine.data.timeline import Timeline
from engine.training.plan import make_plan
from store.jobs import JobState
from store.runs import load_model_file

distributed = pytest.importorskip("distributed")
SLOW = make_plan("degwo-bp", {"iterations": 800}, repeats=6)
LONG = SLOW.model_copy(update={"repeats": 100})


@pytest.fixture(scope="module")
def cluster():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def remote(cluster, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("remote"), scheduler=cluster.scheduler.address) as remote:
        yield remote


def models(workspace, study_id):
    jobs = finish(workspace, study_id)
    assert [(job.state, job.message) for job in jobs] == [(JobState.DONE, "")] * len(jobs)
    return [load_model_file(workspace.database, job.id) for job in jobs]


def test_the_same_models_come_from_a_cluster_that_loses_a_worker(cluster, remote, workspace):
    plans = [SLOW, make_plan("auto", quick("auto"), refit=True)]
    workers = cluster.run(os.getpid)
    job = remote.jobs.submit(ENGINEER, start(remote), plans)[2]
    wait_until(lambda: 0 < remote.jobs.progress(job.id).share < 0.6)
    busy = next(address for address, tasks in cluster.processing().items() if tasks)
    psutil.Process(workers[busy]).kill()
    there = models(remote, job.study_id)
    assert there == models(
        workspace, workspace.jobs.submit(ENGINEER, start(workspace), plans)[0].study_id
    )


@pytest.mark.parametrize("where", ["workspace", "remote"])
def test_a_page_that_reads_a_study_while_it_is_sent_breaks_no_job(where, request, monkeypatch):
    workspace = request.getfixturevalue(where)
    record = workspace.library.study(start(workspace, plant(seed=7)))
    prepared = workspace.library.prepared(record.dataset_id, record.study)
    visits = itertools.count()

    def send_while_a_page_reads(timeline):
        vars(prepared)[f"cached property {next(visits)}"] = prepared.steps
        return vars(timeline)

    monkeypatch.setattr(Timeline, "__getstate__", send_while_a_page_reads)
    workspace.jobs.submit(ENGINEER, record.id, [make_plan("elm")])
    assert len(models(workspace, record.id)) == 3 and next(visits)


def test_a_cancel_clears_the_cluster_of_the_job(cluster, remote):
    job = remote.jobs.submit(ENGINEER, start(remote), [LONG])[-1]
    wait_until(lambda: remote.jobs.progress(job.id).share > 0)
    remote.jobs.cancel(ENGINEER, job.id)
    wait_until(
        lambda: not cluster.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    )
    assert [one.state for one in finish(remote, job.study_id)][-1] == JobState.CANCELLED


def test_a_job_fails_with_a_reason_when_the_scheduler_goes(cluster, remote):
    job = remote.jobs.submit(ENGINEER, start(remote), [LONG])[-1]
    wait_until(lambda: remote.jobs.progress(job.id).share > 0)
    cluster.cluster.close()
    failed = finish(remote, job.study_id)[-1]
    assert failed.state == JobState.FAILED and "Dask cluster" in failed.message
