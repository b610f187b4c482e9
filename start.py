"""Set Stoker up in .venv if that is needed, then run it. Only Python 3.11 or later is required.

python start.py [serve options]          open the dashboard
python start.py test [pytest options]    run the tests
python start.py COMMAND ...              run any other command of `stoker`
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Only when the requirements have changed, so that a later start needs no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    print("Installing Stoker's libraries in .venv. This takes a minute or two, once.", flush=True)
    if Path(sys.prefix).resolve() != ENVIRONMENT.resolve():  # It cannot replace its own Python.
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-e", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed: see pip's message above.")
    stamp.write_bytes(wanted)


def run(*arguments: str, cwd: Path | None = None) -> int:
    """Ctrl+C reaches the command too, which is given all the time that it needs to stop."""
    signal.signal(signal.SIGINT, lambda *_details: None)  # The command would inherit SIG_IGN.
    command = subprocess.Popen([PYTHON, "-m", *arguments], cwd=cwd)
    signal.signal(signal.SIGTERM, lambda *_details: command.terminate())
    return command.wait()


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[dev]")
        return run("pytest", "-n", "2", *arguments[1:], cwd=ROOT)
    install("")
    if not arguments or arguments[0].startswith("-"):
        arguments = ["serve", "--open", *arguments]
    return run("stoker", *arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
