import io

import openpyxl
import pytest
from plants import plant, quick
from workspaces import ENDLESS, ENGINEER, finish, opened, start, wait_until

from engine.base.errors import InputError
from engine.data.table import ReadOptions, Source
from engine.training.plan import Plan, make_plan
from stoker.studies.leaderboard import headline, verdicts
from stoker.studies.result_workbooks import leaderboard_workbook
from store.audit import list_events
from store.datasets import list_datasets
from store.jobs import JobState, jobs_of
from store.runs import load_model_file, ranked_runs


def test_a_comparison_brings_its_baselines_and_verdicts(workspace):
    study_id = start(workspace)
    hopeless = make_plan("gdm-wnn", {"epochs": 0})
    workspace.jobs.submit(ENGINEER, study_id, [make_plan("degwo-bp", repeats=2), hopeless])
    assert {job.state for job in finish(workspace, study_id)} == {JobState.DONE}
    runs = ranked_runs(workspace.database, study_id)
    verdict = verdicts(workspace, runs)
    assert {run.plan.method: verdict[run.id] for run in runs} == {
        "degwo-bp": "Best",
        "linear": "Baseline",
        "mean": "Baseline",
        "gdm-wnn": "Beats neither baseline",
    }
    assert headline(workspace, runs).startswith("DEGWO-BP")
    same = make_plan("DEGWO-BP", {"population": 40}, 2)
    assert workspace.jobs.submit(ENGINEER, study_id, [same]) == []

    record = workspace.library.study(study_id)
    content = leaderboard_workbook(workspace, record, plant())
    header, best, *_ = openpyxl.load_workbook(io.BytesIO(content)).active.values
    assert 0.5 < best[header.index("Test RMSE (mg/m3)")] < 2


def test_a_running_job_shows_progress_and_cancels_without_harming_others(workspace):
    study_id = start(workspace)
    *_, endless, _ = workspace.jobs.submit(
        ENGINEER, study_id, [ENDLESS, make_plan("bp", repeats=3)]
    )
    wait_until(lambda: workspace.jobs.progress(endless.id).share > 0)
    workspace.jobs.cancel(ENGINEER, endless.id)
    states = [job.state for job in finish(workspace, study_id)]
    assert states == [JobState.DONE, JobState.DONE, JobState.CANCELLED, JobState.DONE]


def test_starting_and_cancelling_leave_one_event_each_and_a_late_cancel_is_refused(workspace):
    study_id = start(workspace)
    for _ in range(2):
        workspace.jobs.submit(ENGINEER, study_id, [ENDLESS])
    done, _, endless = jobs_of(workspace.database, study_id)
    for _ in range(2):
        workspace.jobs.cancel(ENGINEER, endless.id)
    finish(workspace, study_id)
    with pytest.raises(InputError, match="already ended"):
        workspace.jobs.cancel(ENGINEER, done.id)
    name = workspace.library.study(study_id).name
    events = list_events(workspace.database, 10, f"{name} · ")
    assert list(events["action"]) == ["Cancelled a job"] + ["Started a job"] * 3
    assert list(events.loc[0, ["who", "subject"]]) == [
        ENGINEER.name,
        f"{name} · {ENDLESS.title} #{endless.id}",
    ]


def test_a_failed_job_says_why(workspace):
    study_id = start(workspace)
    workspace.jobs.submit(ENGINEER, study_id, [Plan(method="bp", settings={"colour": 1})])
    failed = finish(workspace, study_id)[-1]
    assert failed.state == JobState.FAILED
    assert "no setting “colour”" in failed.message


def test_a_bad_upload_stores_nothing(workspace):
    before = list_datasets(workspace.database)
    with pytest.raises(InputError, match=r"broken\.xlsx"):
        workspace.preview([Source("broken.xlsx", b"PK\x03\x04 not a workbook")], ReadOptions())
    assert list_datasets(workspace.database) == before


def test_jobs_survive_a_restart_and_the_number_of_workers_changes_no_model(workspace, tmp_path):
    plan = make_plan("degwo-bp", quick("degwo-bp"), repeats=3)
    with opened(tmp_path, workers=1) as first:
        *_, endless, waiting = first.jobs.submit(ENGINEER, start(first), [ENDLESS, plan])
        wait_until(lambda: first.jobs.progress(endless.id).started)
    with opened(tmp_path, workers=1) as second:
        second.jobs.cancel(ENGINEER, endless.id)
        assert finish(second, 1)[-1].state == JobState.DONE
        alone = load_model_file(second.database, waiting.id)
    job = workspace.jobs.submit(ENGINEER, start(workspace), [plan])[-1]
    finish(workspace, job.study_id)
    assert load_model_file(workspace.database, job.id) == alone
