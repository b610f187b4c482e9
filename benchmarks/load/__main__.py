"""A real server with accounts, on loopback, under load.

python -m benchmarks.load [browsers] [jobs] [fairness]
"""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.load import browsers, queues
from benchmarks.load.plant import Plant, set_up

PARTS: dict[str, Callable[[Plant], Iterator[str]]] = {
    "browsers": browsers.measure,
    "jobs": partial(queues.measure, queues.many_jobs),
    "fairness": partial(queues.measure, queues.fairness),
}


def main(parts: Sequence[str] = tuple(PARTS)) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"There is no part “{min(unknown)}”. Choose from {', '.join(PARTS)}.")
    for part in parts:
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            for table in PARTS[part](set_up(Path(folder))):
                print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or tuple(PARTS))
