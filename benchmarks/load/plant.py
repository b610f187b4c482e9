"""A data folder with accounts, a sensor, a finished study and an empty one."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.waiting.files import Size, write_files
from engine.data.split import Split
from engine.data.table import ReadOptions, Source
from engine.study.proposal import propose
from engine.training.plan import make_plan
from stoker.access.people import AT_THE_SERVER, Person, Role
from stoker.administration.accounts import create_account, create_token
from stoker.sensors.versions import promote_run
from stoker.server.settings import Settings
from stoker.server.workspace import Workspace
from stoker.studies.records import start_study, start_study_on
from store.jobs import unfinished_jobs

HISTORY = Size(50_000, 30)
SENSOR, PASSWORD = "Target", "only for the benchmark"
FINISHED_STUDY, EMPTY_STUDY = 1, 2
OPERATORS = [Person(f"Operator {number}", Role.OPERATOR) for number in range(13)]
ENGINEERS = [Person(f"Engineer {number}", Role.ENGINEER) for number in range(7)]


class Plant(NamedTuple):
    folder: Path
    token: str


def set_up(folder: Path) -> Plant:
    write_files(folder, HISTORY)
    with closing(Workspace(Settings(data_dir=folder / "data"))) as workspace:
        _build_sensor(workspace, Source("history.csv", (folder / "history.csv").read_bytes()))
        chief = Person("Administrator", Role.ADMINISTRATOR, account_id=1)
        for person in (chief, *OPERATORS, *ENGINEERS):
            create_account(workspace, AT_THE_SERVER, person.name, person.role, PASSWORD)
        return Plant(folder, create_token(workspace, chief, "Historian"))


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)


def _build_sensor(workspace: Workspace, history: Source) -> None:
    table = workspace.preview([history], ReadOptions())
    study, engineer = propose(table, (SENSOR,), Split()).study, ENGINEERS[0]
    start_study(workspace, engineer, [history], table, study)
    start_study_on(workspace, engineer, workspace.library.study(FINISHED_STUDY).dataset_id, study)
    jobs = workspace.jobs.submit(
        engineer, FINISHED_STUDY, [make_plan("elm"), make_plan("degwo-bp")]
    )
    wait_until(lambda: not unfinished_jobs(workspace.database))
    promote_run(workspace, jobs[-1].id, engineer, SENSOR, "")
