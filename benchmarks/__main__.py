"""Every speed, memory and load figure of docs/benchmarks.md, one part after another.

python -m benchmarks [PEERS]

PEERS is the Python of an environment made from peers-requirements.txt. Without it, the kernels
are not compared with other libraries.
"""

import subprocess
import sys

PARTS = ("interfaces", "scaling", "reading", "serving", "limits", "load")


def main(peers: list[str]) -> None:
    commands = [[part] for part in PARTS] + [["speed", python] for python in peers]
    failed = []
    for part, *arguments in commands:
        print(f"\n## {part}\n", flush=True)
        # A process each, so that none inherits another's memory or threads.
        if subprocess.call([sys.executable, "-m", f"benchmarks.{part}", *arguments]):
            failed.append(part)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main(sys.argv[1:2])
