"""A real server process, to be used, watched and killed."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import psutil

from stoker import ROOT

PYTHON = os.environ.get("STOKER_PYTHON", sys.executable)
"""Another environment's, to test Stoker as it is installed there."""
_CTRL_C_ON_WINDOWS = """
import ctypes, sys
windows = ctypes.windll.kernel32
windows.FreeConsole()
assert windows.AttachConsole(int(sys.argv[1]))
windows.SetConsoleCtrlHandler(None, True)
assert windows.GenerateConsoleCtrlEvent(0, 0)
"""


class Server:
    """Its data is in `data` under its folder. An actor is a function of `actors.py`."""

    tracebacks = 0
    """How many its log may hold."""

    def __init__(self, folder, *options, actor=None, port=None, **client):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = port or probe.getsockname()[1]
        self.folder, self.data = folder, folder / "data"
        self.address = f"http{'s' * ('verify' in client)}://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.address, timeout=60, trust_env=False, **client)
        self._log = folder / f"server-{self.port}.log"
        variables = {"STOKER_DATA_DIR": str(self.data), "PYTHONUTF8": "1"}
        if actor:  # The root goes first, since the tests' folders are named like its packages.
            variables["PYTHONPATH"] = os.pathsep.join(map(str, (ROOT, ROOT / "tests")))
        with self._log.open("wb") as output:
            self.process = subprocess.Popen(
                self._command(PYTHON, actor, options),
                cwd=folder,
                stdout=output,
                stderr=output,
                env=os.environ | variables,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # Its own, for Ctrl+C.
            )

    def _command(self, python, actor, options):
        start = ["-m", "actors", actor] if actor else ["-m", "stoker"]
        return [python, *start, "serve", "--port", str(self.port), *options]

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.05)
        return found

    def says(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.log))

    def answers(self):
        with suppress(httpx.TransportError):
            return self.http.get("/api/health").is_success
        return False

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def press_ctrl_c(self):
        """It reaches every process. A worker ignores it from when it starts its second thread."""
        workers = [child for child in self.children() if "popen_loky" in " ".join(child.cmdline())]
        self.wait_until(lambda: all(worker.num_threads() > 1 for worker in workers))
        if os.name == "nt":
            command = [sys.executable, "-c", _CTRL_C_ON_WINDOWS, str(self.process.pid)]
            subprocess.run(command, check=True)
        else:
            for process in (*self.children(), self.process):
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGINT)

    def kill(self):
        """As a power cut would, but sparing the workers, which must end by themselves."""
        children = self.children()
        self.process.kill()
        self.process.wait()
        deadline = time.monotonic() + 30
        while any(map(_lives, children)):
            assert time.monotonic() < deadline, "a worker was orphaned"
            time.sleep(0.05)

    def __enter__(self):
        try:
            self.wait_until(self.answers)
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, error, *_details):
        self.http.close()
        self.process.terminate()
        self.process.wait(30)
        assert error or self.log.count("Traceback") <= self.tracebacks, self.log


def _lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
