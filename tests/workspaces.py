"""Short ways to train and serve in a workspace."""

import time

from plants import as_csv, plant, study

from engine.table import ReadOptions
from stoker.plans import make_plan
from stoker.service.sensors import find_sensor, promote_run
from stoker.service.shifts import read_for, run_all
from store.jobs import jobs_of
from store.sensors import list_sensors


def start(workspace, table=None, definition=None):
    sources = [as_csv(plant() if table is None else table)]
    read = workspace.preview(sources, ReadOptions())
    return workspace.start_study(sources, read, definition or study())


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def finish(workspace, study_id):
    wait_until(lambda: all(job.state.finished for job in jobs_of(workspace.database, study_id)))
    return jobs_of(workspace.database, study_id)


def put_in_service(workspace, name, table, definition=None, **settings):
    study_id = start(workspace, table, definition)
    workspace.jobs.submit(study_id, [make_plan("linear", settings)])
    promote_run(workspace, finish(workspace, study_id)[-1].id, name, "Day engineer", "First model")
    return find_sensor(workspace, name)


def upload(workspace, table, name="shift.csv"):
    sensors, sources = list_sensors(workspace.database), [as_csv(table, name)]
    return run_all(
        workspace, sensors, sources, read_for(workspace, sensors, sources, ReadOptions())
    )
