import os
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from contextlib import closing
from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import psutil
import pytest

from stoker import ROOT
from stoker.workers.pool import Pool, WorkerCrashError
from stoker.workers.worker import tell


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(2, preload="math")) as pool:
        yield pool


def test_an_error_in_a_task_reaches_the_caller(pool):
    with pytest.raises(ValueError, match="invalid literal"):
        pool.submit(partial(int, "x")).result()


def test_large_arrays_of_any_layout_arrive_whole_and_writable(pool):
    array = np.random.default_rng(0).random((3000, 100))
    for sent in (array, array.T, array[::2, 1:], array[:0]):
        back = pool.submit(partial(np.asarray, sent)).result()
        assert np.array_equal(back, sent) and back.flags.writeable


def test_a_crash_fails_only_its_own_task(pool):
    other = pool.submit(partial(time.sleep, 1))
    with pytest.raises(WorkerCrashError):
        pool.submit(partial(os._exit, 1)).result()
    assert other.result() is None
    assert [pool.submit(partial(abs, -n)).result() for n in range(3)] == [0, 1, 2]


def test_a_worker_that_could_not_be_restarted_is_started_for_the_next_task(monkeypatch):
    def refuse(_process):
        raise OSError("Cannot allocate memory")

    with closing(Pool(1, preload="math")) as pool:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="memory"):
            patch.setattr("stoker.workers.worker.LokyProcess.start", refuse)
            pool.submit(partial(os._exit, 1)).result()
        assert pool.submit(partial(abs, -1)).result() == 1


def test_a_worker_that_dies_while_starting_fails_its_task_and_hangs_nothing(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONHOME", "nowhere")
        pool = Pool(1, preload="math")
        with pytest.raises(WorkerCrashError):
            pool.submit(partial(len, bytes(1_000_000))).result(60)
    pool.close()


def test_a_task_can_be_stopped_while_its_worker_is_stuck_starting(tmp_path, monkeypatch):
    (tmp_path / "stuck.py").write_text("import time; time.sleep(600)")
    monkeypatch.syspath_prepend(tmp_path)
    pool, cancelled = Pool(1, preload="stuck"), Mock(**{"is_set.side_effect": [False, True]})
    with pytest.raises(CancelledError):
        pool.submit(partial(len, bytes(1_000_000)), cancelled=cancelled).result(60)
    pool.close()


def test_a_task_arrives_though_what_it_holds_is_added_to_while_it_is_sent(pool):
    class Meddler:
        def __reduce__(self):
            shared.late, shared.cache["late"] = 1, 1
            shared.seen.add("late")
            return str, ("meddler",)

    shared = SimpleNamespace(seen={Meddler(), 0}, cache={"early": Meddler(), "other": 0})
    shared.cache["itself"] = shared.alias = shared.cache
    back = pool.submit(lambda: shared).result()
    assert back.seen == {"meddler", 0} and back.cache["early"] == "meddler"
    assert back.cache is back.alias is back.cache["itself"]


def test_a_worker_that_dies_half_way_through_its_answer_hangs_nothing(pool):
    def answer_at_length():
        threading.Timer(0.01, os._exit, [1]).start()
        return bytes(400_000_000)

    with pytest.raises(WorkerCrashError):
        pool.submit(answer_at_length).result(60)


def test_a_task_reports_and_can_be_stopped(pool):
    def endless():
        while True:
            tell(0.5)
            time.sleep(0.01)

    cancelled, shares = threading.Event(), []

    def listen(share):
        shares.append(share)
        cancelled.set()

    with pytest.raises(CancelledError):
        pool.submit(endless, listen, cancelled).result()
    assert set(shares) == {0.5}
    assert pool.submit(partial(abs, -1)).result() == 1


def test_a_long_lane_does_not_starve_a_short_one(pool):
    def nap():
        time.sleep(0.1)
        return time.time()

    long = [pool.submit(nap, lane="first") for _ in range(16)]
    short = [pool.submit(nap, lane="second") for _ in range(2)]
    assert short[-1].result() < long[8].result()
    long[-1].result()


def test_a_worker_is_stopped_before_the_machine_runs_out_of_memory(pool, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(WorkerCrashError):
        pool.submit(partial(time.sleep, 60)).result()


def test_workers_end_when_their_parent_is_killed():
    script = (
        "from stoker.workers.pool import Pool; import time\n"
        "Pool(1, 'math').submit(lambda: (print('busy', flush=True), time.sleep(60))).result()"
    )
    parent = subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE)
    assert parent.stdout.readline().strip() == b"busy"
    parent.kill()
    # The worker shares this pipe, so it closes only once the worker has gone too.
    assert parent.communicate(timeout=30)[0] == b""
