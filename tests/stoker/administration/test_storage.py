import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from plants import plant, study
from workspaces import (
    ENDLESS,
    ENGINEER,
    PASSWORD,
    finish,
    opened,
    put_in_service,
    staff,
    start,
    upload,
    wait_until,
)

from engine.analysis.setup import Setup
from engine.base.errors import InputError
from stoker.access.people import AT_THE_SERVER
from stoker.administration import storage
from stoker.administration.accounts import create_token, remove_account, revoke_token
from stoker.administration.audit import audit_trail
from stoker.cli import main
from stoker.sensors.versions import retire, save_setup
from stoker.server.backups import Schedule
from stoker.studies.records import start_study_on
from store.backups import Occasion, list_backups
from store.database import ChangedError, Database, StorageError
from store.datasets import list_datasets, load_table
from store.jobs import JobState
from store.runs import add_run
from store.studies import list_studies

HELD = (
    "datasets",
    "originals",
    "studies",
    "jobs",
    "runs",
    "scores",
    "sensors",
    "versions",
    "shifts",
)


def test_deleting_says_what_goes_spares_what_serves_and_leaves_nothing_behind(workspace):
    sensor = put_in_service(workspace, "NOx", plant())
    upload(workspace, plant(seed=1))
    *_, endless = workspace.jobs.submit(ENGINEER, 1, [ENDLESS])
    start_study_on(workspace, ENGINEER, 1, study(sigma=True))
    [dataset], [held] = storage.datasets(workspace), storage.sensors(workspace)
    assert dataset.dependants == "2 studies, 2 runs, 1 unfinished job"
    assert (held.dependants, dataset.holding.serving) == ("1 version, 1 shift", ("NOx",))
    for item in (dataset, held, storage.studies(workspace)[1]):
        with pytest.raises(InputError, match="“NOx” is in service"):
            storage.delete(workspace, ENGINEER, item)
    assert storage.datasets(workspace) == [dataset]

    retire(workspace, ENGINEER, sensor)
    for item in (dataset, held):
        storage.delete(workspace, ENGINEER, item)
    wait_until(lambda: workspace.jobs.progress(endless.id) is None)
    assert not any(workspace.database.rows(f"FROM {table}") for table in HELD)
    workspace.database.sweep()
    assert not any(workspace.database.files.folder.iterdir())
    for late in (
        lambda: storage.delete(workspace, ENGINEER, dataset),
        lambda: start_study_on(workspace, ENGINEER, 1, study()),
        lambda: save_setup(workspace, ENGINEER, sensor, Setup()),
    ):
        with pytest.raises(InputError, match="just been deleted"):
            late()


def test_of_people_who_edit_at_once_one_wins_and_the_rest_are_told(workspace):
    sensor = put_in_service(workspace, "Contested", plant())

    def edit(number):
        with suppress(InputError):
            save_setup(workspace, ENGINEER, sensor, Setup(units={"nox": str(number)}))
            return number

    with ThreadPoolExecutor(4) as threads:
        assert len([won for won in threads.map(edit, range(1, 9)) if won]) == 1


def test_a_full_disk_holds_a_job_up_and_still_answers_an_operator(workspace, monkeypatch):
    room = threading.Event()

    def full(*arguments):
        if not room.is_set():
            raise StorageError
        add_run(*arguments)

    put_in_service(workspace, "Stored", plant())
    with monkeypatch.context() as patch:
        patch.setattr("stoker.server.jobs.add_run", full)
        patch.setattr("stoker.sensors.shifts.add_shift", full)
        job = workspace.jobs.submit(ENGINEER, start(workspace), [])[0]
        wait_until(lambda: "disk" in workspace.jobs.progress(job.id).trouble)
        answers, _refusals = upload(workspace, plant(seed=2))
    room.set()
    assert "not stored" in answers[0].warning
    assert {one.state for one in finish(workspace, job.study_id)} == {JobState.DONE}


def test_a_backup_amid_writes_is_whole_and_counts_on_from_where_it_was(workspace, tmp_path):
    stop = threading.Event()

    def write():
        for seed in range(100, 1000):
            if not stop.is_set():
                start(workspace, plant(seed=seed))

    with ThreadPoolExecutor() as threads:
        before, writer = len(list_studies(workspace.database)), threads.submit(write)
        wait_until(lambda: len(list_studies(workspace.database)) > before + 1)
        backups = [workspace.backups.make(AT_THE_SERVER).path for _ in range(3)]
        stop.set()
        writer.result()
    for backup in backups:
        assert main(["restore", str(backup), "--data-dir", str(tmp_path)]) == 0
        with closing(Database(tmp_path)) as restored:
            studies = list_studies(restored)
            assert {one.dataset_id for one in studies} == {
                one.id for one in list_datasets(restored)
            }
            assert len(load_table(restored, studies[0].dataset_id)) == 400
            assert restored.value("SELECT nextval('study_ids')") > studies[0].id
    assert [one.occasion for one in list_backups(tmp_path / "backups")] == [Occasion.REPLACED] * 2


def test_a_bad_backup_replaces_nothing(workspace, tmp_path, capsys):
    sound = workspace.backups.make(AT_THE_SERVER).path.read_bytes()
    (live := tmp_path / "stoker.duckdb").write_bytes(b"the present database")
    middle = len(sound) // 4
    for content in (
        b"",
        b"Time,Load\n",
        sound[:middle],
        sound[:middle] + b"x" + sound[middle + 1 :],
    ):
        (backup := tmp_path / "backup.zip").write_bytes(content)
        assert main(["restore", str(backup), "--data-dir", str(tmp_path)]) == 2
        assert "backup.zip" in capsys.readouterr().err
        assert live.read_bytes() == b"the present database"


def test_a_restore_brings_back_the_data_but_nobody_who_was_removed(tmp_path):
    with opened(tmp_path, workers=1) as workspace:
        chief, _study_id = staff(workspace)["administrator"], start(workspace)
        backup, token = workspace.backups.make(chief).path, create_token(workspace, chief, "Screen")
        remove_account(workspace, chief, workspace.directory.named("engineer"))
        storage.delete(workspace, chief, storage.datasets(workspace)[0])
    assert main(["restore", str(backup), "--data-dir", str(tmp_path)]) == 0
    with opened(tmp_path, workers=1) as workspace:
        directory = workspace.directory
        assert [one.name for one in directory.accounts.values()] == ["administrator", "operator"]
        assert directory.sign_in("operator", PASSWORD, "") and directory.program(token)
        assert len(workspace.library.table(1)) == 400
    (tmp_path / "stoker.duckdb").unlink()
    with pytest.raises(InputError, match="missing"):
        Database(tmp_path)


def test_a_restore_keeps_the_whole_audit_trail_and_all_dates(tmp_path):
    def history(workspace):
        directory = workspace.directory
        return (
            audit_trail(workspace, chief, 100, "").to_numpy().tolist(),
            [(one.name, one.created) for one in directory.accounts.values()],
            [
                (one.name, one.created, directory.accounts[one.account_id].name)
                for one in directory.tokens.values()
            ],
        )

    with opened(tmp_path, workers=1) as workspace:
        chief, _study_id = staff(workspace)["administrator"], start(workspace)
        for name in ("Old", "Screen"):
            create_token(workspace, chief, name)
        backup = workspace.database.back_up(Occasion.ASKED)
        revoke_token(workspace, chief, next(iter(workspace.directory.tokens.values())))
        storage.delete(workspace, chief, storage.datasets(workspace)[0])
        trail, *access = history(workspace)
    for _ in range(2):
        assert main(["restore", str(backup), "--data-dir", str(tmp_path)]) == 0
    with opened(tmp_path, workers=1) as workspace:
        (second, first, *earlier), *access_now = history(workspace)
    assert (earlier, access_now) == (trail, access)
    assert first[2] == second[2] == "Restored a backup"


def test_a_file_that_was_backed_up_damaged_does_not_replace_a_sound_one(tmp_path):
    with closing(Database(tmp_path)) as database:
        with database.transaction() as cursor:
            cursor.execute("INSERT INTO originals VALUES (1, 0, ?)", [name := cursor.keep(b"rows")])
        (database.files.folder / name).write_bytes(b"rot")
        backup = database.back_up(Occasion.ASKED)
        database.files.put(b"rows")
    assert main(["restore", str(backup), "--data-dir", str(tmp_path)]) == 0
    assert database.files.get(name) == b"rows"


def test_a_stray_folder_does_not_stop_the_sweep(tmp_path):
    with closing(Database(tmp_path)) as database:
        (stray := database.files.folder / "thumbnails").mkdir()
        database.files.put(b"spare")
        database.sweep()
        assert list(database.files.folder.iterdir()) == [stray]


def test_deleting_is_refused_if_more_would_go_than_was_shown(workspace):
    study_id = start(workspace, plant(seed=7))
    dataset, empty = storage.datasets(workspace)[0], storage.studies(workspace)[0]
    workspace.jobs.submit(ENGINEER, study_id, [])
    finish(workspace, study_id)
    for stale in (dataset, empty):
        with pytest.raises(ChangedError):
            storage.delete(workspace, ENGINEER, stale)
    dataset = storage.datasets(workspace)[0]
    storage.delete(workspace, ENGINEER, storage.studies(workspace)[0])
    storage.delete(workspace, ENGINEER, dataset)  # It holds less than was shown.
    assert dataset.id not in [one.id for one in storage.datasets(workspace)]


def test_of_two_changes_to_the_schedule_the_second_is_refused(workspace):
    seen = workspace.backups.schedule
    workspace.backups.reschedule(AT_THE_SERVER, seen, Schedule(hours=0, kept=30))
    with pytest.raises(ChangedError):
        workspace.backups.reschedule(AT_THE_SERVER, seen, Schedule(hours=12))
    assert workspace.backups.schedule == Schedule(hours=0, kept=30)


def test_the_schedule_prunes_only_its_own_backups_and_counts_only_whole_ones(tmp_path):
    def dated(day, path):
        path.rename(path.with_name(f"stoker-2020010{day}-000000-{path.name.split('-', 3)[3]}"))

    def back_up_on(*days):
        for day in days:
            backups._keep_schedule()
            dated(day, backups.listed()[0].path)
        return [one.made.day for one in backups.listed()]

    with opened(tmp_path, workers=1) as workspace:
        backups, files = workspace.backups, workspace.database.files
        start(workspace)
        backups.reschedule(AT_THE_SERVER, Schedule(), Schedule(hours=1, kept=2))
        wait_until(backups.listed)
        backups.close()  # From here on, the test says when a day has passed.
        dated(2, backups.listed()[0].path)
        dated(1, backups.make(AT_THE_SERVER).path)
        assert back_up_on(3, 4) == [4, 3, 1]

        table = files.folder / workspace.database.value("SELECT tags FROM datasets")
        sound = table.read_bytes()
        table.write_bytes(b"rot")
        assert back_up_on(5, 6) == [6, 5, 4, 3, 1]
        assert storage.why_made(backups.listed()[0]) == "scheduled, incomplete"
        table.write_bytes(sound)
        assert back_up_on(7) == [7, 6, 4, 1]
