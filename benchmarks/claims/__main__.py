"""Rerun the papers' experiments and print the results as Markdown."""

import argparse
from collections.abc import Callable
from pathlib import Path

from benchmarks.claims import functions, networks
from benchmarks.claims.comparison import Comparison

PARTS: dict[str, Callable[[Comparison, Path], str]] = {
    "wavelet": networks.wavelet,
    "degwo": networks.degwo,
    "gdga": networks.gdga,
    "igwo": networks.igwo,
    "ilso": networks.ilso,
    "functions": lambda comparison, _folder: functions.report(jobs=comparison.jobs),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.claims", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="public data")
    parser.add_argument("--seeds", type=int, default=20, help="runs of each network method")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 uses every core")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in asked.parts or PARTS:
        try:
            print(
                PARTS[part](Comparison(asked.seeds, asked.jobs), asked.data), end="\n\n", flush=True
            )
        except FileNotFoundError as error:
            parser.error(f"{error.filename} is missing; docs/claims.md lists the data files")


if __name__ == "__main__":
    main()
