import os
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress

import httpx
import psutil
import pytest
from actors import SLOW
from plants import as_csv, plant, train
from servers import Server
from workspaces import opened, put_in_service

from engine.model.model_file import dump_model
from stoker.cli import main
from stoker.sensors.versions import find_sensor
from store.database import Database
from store.datasets import list_datasets, load_original, load_table
from store.jobs import JobState, jobs_of
from store.runs import load_model_file
from store.sensors import list_sensors
from store.shifts import list_shifts, load_shift
from store.studies import list_studies

PREDICT = "/api/sensors/NOx/predict"
with_limits = pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs prlimit")


@pytest.fixture
def folder(tmp_path):
    with opened(tmp_path / "data", workers=1) as workspace:
        put_in_service(workspace, "NOx", plant())
    return tmp_path


def store_shift(server, seed, rows=400):
    content = as_csv(plant(rows, seed)).content
    return server.http.post(PREDICT, params={"store": "true"}, content=content)


def stored(folder):
    return closing(Database(folder / "data"))


def stoker(*arguments):
    command = [sys.executable, "-m", "stoker", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_kill_amid_uploads_and_promotions_loses_nothing_that_was_acknowledged(folder):
    shifts, promotions, studies = [], 0, 0

    def upload(server):
        with suppress(httpx.TransportError):
            while True:
                shifts.append(store_shift(server, len(shifts)).status_code)

    for round_number in (1, 2):
        with Server(folder, "--workers=1", actor="upload_and_promote") as server:
            uploader = threading.Thread(target=upload, args=[server])
            uploader.start()
            with socket.create_connection(("127.0.0.1", server.port)) as unfinished:
                head = f"POST {PREDICT}?store=true HTTP/1.1\r\nHost: localhost\r\n"
                unfinished.sendall(f"{head}Content-Length: 99999\r\n\r\nload,air\n1,2".encode())
                enough = 5 * round_number
                server.wait_until(lambda: min(len(shifts), server.log.count("study")) >= enough)  # noqa: B023
                server.kill()
            uploader.join()
        promotions, studies = (
            promotions + server.log.count("promoted"),
            studies + server.log.count("study"),
        )

    with stored(folder) as database:
        nox, toggled = list_sensors(database)
        found = list_shifts(database, nox.id)
        assert set(shifts) == {200} and len(found) - len(shifts) in (0, 1)
        for rows, results in (load_shift(database, shift.id) for shift in found):
            assert len(rows) == len(results.status) == 400
        # After a restart, the first promotion may be of the model that is in service already.
        assert promotions - 1 <= len(toggled.versions) <= promotions + 2
        query = "SELECT count(*) FROM events WHERE starts_with(subject, 'Toggled')"
        assert database.value(query) == len(toggled.versions)
        assert studies + 1 <= len(list_studies(database)) == len(list_datasets(database))
        for dataset in list_datasets(database):
            assert len(load_table(database, dataset.id)) == 400
            assert load_original(database, dataset.id, 0).count(b"\n") == 401


def test_after_a_kill_a_job_goes_on_from_its_finished_seeds_and_the_queue_runs(tmp_path):
    with Server(tmp_path, "--workers=1", actor="train") as server:
        server.says("some seeds are kept")
        server.kill()
    with Server(tmp_path, "--workers=2", actor="train") as server:
        server.says("all finished")
        assert int(server.says(r"at the start: (\d)")[1]) >= 2
    with stored(tmp_path) as database:
        assert [job.state for job in jobs_of(database, 1)] == [JobState.DONE] * 4
        assert database.value("SELECT count(*) FROM seeds") == 0
        unbroken = train(
            load_table(database, 1), None, SLOW.method, SLOW.repeats, SLOW.refit, **SLOW.settings
        )
        assert load_model_file(database, 3) == dump_model(unbroken.model)


def test_a_job_restarts_once_after_a_crash_and_always_after_an_orderly_stop(tmp_path):
    for crash in (False, True, True):
        with Server(tmp_path, "--workers=2", actor="train_for_ever") as server:
            server.says("training training")
            if crash:
                server.kill()
            else:
                server.press_ctrl_c()
                server.process.wait(60)
    with Server(tmp_path, "--workers=2", actor="train_for_ever") as server:
        server.says(r"failed\(The server stopped twice.*failed\(The server stopped twice")


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_service_manager_that_signals_every_process_fails_no_job(tmp_path):
    with Server(tmp_path, "--workers=2", actor="train_for_ever") as server:
        server.says("training training")
        for child in server.children():
            child.terminate()
    with stored(tmp_path) as database:
        assert [job.state for job in jobs_of(database, 1)[2:]] == [JobState.QUEUED] * 2


def trainers(server):
    return [child for child in server.children() if child.nice() != psutil.Process().nice()]


@pytest.mark.parametrize("fault", ["kill", pytest.param("starve", marks=with_limits)])
def test_a_worker_that_dies_or_runs_out_of_memory_fails_only_its_job(tmp_path, fault):
    with Server(tmp_path, "--workers=2", actor="train_for_ever") as server:
        server.says("training training")
        victim = trainers(server)[0]
        if fault == "kill":
            victim.kill()
        else:
            victim.rlimit(psutil.RLIMIT_AS, (1, 1))
        server.says(r"jobs: failed\(Training stopped unexpectedly.*Try again.*\) training")
        assert server.answers()


@with_limits
def test_a_full_disk_gets_a_clear_message_and_does_no_damage(folder):
    with Server(folder, "--workers=1") as server:
        assert store_shift(server, 0).status_code == 200
        server.wait_until(lambda: list(server.data.glob("backups/*.zip")))
        process, unlimited = psutil.Process(server.process.pid), psutil.RLIM_INFINITY
        process.rlimit(psutil.RLIMIT_FSIZE, (500_000, unlimited))
        refused = store_shift(server, 1, rows=30_000)
        assert refused.status_code == 507 and "disk is full" in refused.json()["error"]
        assert server.http.post(PREDICT, content=as_csv(plant()).content).status_code == 200
        process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
        assert store_shift(server, 2).status_code == 200
        server.kill()
    with stored(folder) as database:
        assert [shift.rows for shift in list_shifts(database, 1)] == [400, 400]


def test_a_backup_of_a_running_server_predicts_the_same_elsewhere(folder, tmp_path_factory):
    shift, elsewhere = as_csv(plant(seed=5)).content, tmp_path_factory.mktemp("other machine")
    with Server(folder, "--workers=1") as server:
        [backup] = server.wait_until(lambda: list(server.data.glob("backups/*-scheduled.zip")))
        for command in (["serve", "--port", server.port + 1], ["restore", backup]):
            second = stoker(*command, "--data-dir", server.data)
            assert (second.returncode, second.stderr.count("\n")) == (2, 1)
            assert "Another Stoker is using" in second.stderr
        before = server.http.post(PREDICT, content=shift).json()
    assert main(["restore", str(backup), "--data-dir", str(elsewhere / "data")]) == 0
    with Server(elsewhere, "--workers=1") as server:
        assert server.http.post(PREDICT, content=shift).json() == before
        assert len(before["rows"]) == 400


def test_a_damaged_model_is_named_and_harms_no_other_sensor(folder):
    with opened(folder / "data", workers=1) as workspace:
        put_in_service(workspace, "Sound", plant(seed=1))
        model = workspace.database.files.folder / find_sensor(workspace, "NOx").version.digest
        model.write_bytes(model.read_bytes()[:500])
    with Server(folder, "--workers=1") as server:
        content = as_csv(plant()).content
        assert "damaged" in server.http.post(PREDICT, content=content).json()["error"]
        assert server.http.post("/api/sensors/Sound/predict", content=content).status_code == 200
        listed = server.http.get("/api/sensors").json()
        assert ([one["name"] for one in listed["sensors"]], listed["damaged"]) == (
            ["Sound"],
            ["NOx"],
        )


def test_a_database_that_is_too_new_or_damaged_is_refused_and_left_alone(folder):
    path = folder / "data" / "stoker.duckdb"
    with stored(folder) as database, database.transaction() as cursor:
        cursor.execute("INSERT INTO format VALUES (999)")
    for content, words in ((path.read_bytes(), "newer Stoker"), (b"x" * 20_000, "stoker restore")):
        path.write_bytes(content)
        refusal = stoker("serve", "--data-dir", path.parent, "--port", 48_501)
        assert refusal.returncode == 2 and words in refusal.stderr
        assert "Traceback" not in refusal.stderr and path.read_bytes() == content
