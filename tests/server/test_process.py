"""How the server starts, listens and stops."""

import asyncio
import itertools
import os
import select
import selectors
import socket
import struct
from contextlib import ExitStack, closing

import pytest
from plants import plant
from servers import Server
from workspaces import ENDLESS, ENGINEER, opened, put_in_service

from stoker import ROOT
from stoker.commands.event_loop import Loop
from store.database import Database
from store.jobs import JobState, jobs_of

# start.py, with this environment in place of the one that it would set up.
START = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
import start
start.PYTHON, start.install = sys.executable, lambda extras: None
sys.exit(start.main(sys.argv[1:]))
"""
UNFINISHED = (
    b"POST /api/sensors/NOx/predict HTTP/1.1\r\nHost: localhost\r\n"
    b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n"
)


class Started(Server):
    def _command(self, python, _actor, options):
        return [python, "-c", START, "--port", str(self.port), *options]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--workers=1") as server:
        yield server


@pytest.fixture
def browser_visits(tmp_path, monkeypatch):
    """The file in which a stand-in for the user's browser writes each address."""
    visits = tmp_path / "visits.txt"
    browser = tmp_path / "browser.bat"
    browser.write_text(
        f'@echo %1>>"{visits}"' if os.name == "nt" else f'#!/bin/sh\necho "$1" >>"{visits}"'
    )
    browser.chmod(0o700)
    visits.touch()
    monkeypatch.setenv("BROWSER", str(browser))
    return visits


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


def leave_a_job_queued(folder):
    with opened(folder / "data", workers=1) as workspace:
        put_in_service(workspace, "NOx", plant())
        return workspace.jobs.submit(ENGINEER, 1, [ENDLESS])[-1]


@pytest.mark.parametrize("stop", ["ctrl+c", "ctrl+c twice", "terminate"])
def test_start_py_opens_a_browser_and_stops_in_order(tmp_path, browser_visits, stop):
    if stop == "terminate" and os.name == "nt":
        pytest.skip("needs signals")
    job = leave_a_job_queued(tmp_path)
    with Started(tmp_path, "--workers=1") as server:
        assert server.wait_until(browser_visits.read_text).split() == [server.address]
        with connect(server) as idle, connect(server) as slow:
            # The stop takes a while, as it does when a shift is on its way.
            slow.sendall(UNFINISHED)
            assert slow.recv(12) == b"HTTP/1.1 100"
            server.press_ctrl_c() if "ctrl" in stop else server.process.terminate()
            assert idle.recv(1) == b""
            if "twice" in stop:
                server.tracebacks = 2  # Of the request that is dropped, and of its wait.
                server.press_ctrl_c()
                server.process.wait(60)
        assert server.process.wait(60) == 0 or stop == "terminate"
        with closing(Database(server.data)) as database:
            assert jobs_of(database, job.study_id)[-1].state == JobState.QUEUED


@pytest.mark.parametrize(
    ("method", "path", "status", "allowed"),
    [
        ("GET", "/api/sensor", 404, ""),
        ("GET", "/api/", 404, ""),
        ("POST", "/api/sensors/NOx/predicts", 404, ""),
        ("GET", "/api/sensors/NOx/predict", 405, "POST"),
        ("DELETE", "/api/sensors", 405, "GET"),
        ("POST", "/api/health", 405, "GET"),
    ],
)
def test_an_unknown_route_or_method_is_refused_in_json(server, method, path, status, allowed):
    answer = server.http.request(method, path)
    assert answer.status_code == status and answer.json()["error"]
    assert allowed in answer.headers.get("allow", "")


def asked(connection):
    connection.sendall(b"GET /api/health HTTP/1.1\r\nHost: localhost\r\n\r\n")
    return connection.recv(12)


def test_connections_that_are_reset_at_once_leave_the_server_listening(server):
    no_lingering = struct.pack("HH" if os.name == "nt" else "ii", 1, 0)
    for _connection in range(200):
        with connect(server) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_lingering)
    with connect(server) as connection:
        assert asked(connection) == b"HTTP/1.1 200"


@pytest.mark.skipif(os.name != "nt", reason="only Windows has the limit")
def test_more_connections_than_windows_can_watch_at_once_are_all_served(server):
    """The limit is 512 in python.org's Python, and 2,048 in conda-forge's."""
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(server)) for _connection in range(2100)]
        assert {asked(connection) for connection in connections[::-1]} == {b"HTTP/1.1 200"}


def test_the_loop_for_windows_never_watches_more_than_512_sockets_at_once(monkeypatch):
    def select_on_windows(_selector, reading, writing, *rest):
        assert len(reading) <= 512
        return select.select(reading, writing, *rest)

    async def pass_bytes(pairs):
        loop = asyncio.get_running_loop()
        answers = asyncio.gather(*(loop.sock_recv(end, 1) for pair in pairs for end in pair))
        for end in itertools.chain(*pairs):
            end.setblocking(False)
            loop.call_later(0.05, end.send, b"x")
        return await answers

    monkeypatch.setattr(selectors.SelectSelector, "_select", select_on_windows)
    with ExitStack() as stack, asyncio.Runner(loop_factory=Loop) as runner:
        pairs = [list(map(stack.enter_context, socket.socketpair())) for _pair in range(260)]
        assert runner.run(pass_bytes(pairs)) == [b"x"] * 520
