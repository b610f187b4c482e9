"""The use cases that join the engine and the store, and the ways in: server and command line."""

import sys
from pathlib import Path

_here = Path(__file__).resolve().parent
ROOT = _here / "_app" if (_here / "_app" / "app.py").is_file() else _here.parent
"""The folder that holds app.py: inside this package once installed, above it in a checkout."""

if str(ROOT) not in sys.path:
    sys.path.insert(0, str(ROOT))

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""Seeds and methods share the cores. One thread each also keeps results the same on any count."""
