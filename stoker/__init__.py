"""Soft sensors from a plant's exports: `read`, `SoftSensor` and `load`. See docs/python.md.

The rest of this package is the use cases that join the engine and the store, and the other ways in.
"""

import importlib
import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.base.errors import InputError
    from stoker.python.reading import read
    from stoker.python.sensor import SoftSensor, load
    from stoker.python.stream import Stream

__all__ = ["InputError", "SoftSensor", "Stream", "load", "read"]

_here = Path(__file__).resolve().parent
ROOT = _here / "_app" if (_here / "_app" / "app.py").is_file() else _here.parent
"""The folder that holds app.py: inside this package once installed, above it in a checkout."""

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""Seeds and methods share the cores. One thread each also keeps results the same on any count."""

_HOMES = {
    "InputError": "engine.base.errors",
    "SoftSensor": "stoker.python.sensor",
    "Stream": "stoker.python.stream",
    "load": "stoker.python.sensor",
    "read": "stoker.python.reading",
}


def __getattr__(name: str) -> Any:
    """The libraries load on first use, so that `stoker --help` does not wait for them."""
    if name not in _HOMES:
        raise AttributeError(f"module 'stoker' has no attribute '{name}'")
    if _other_engine:
        raise ImportError(f"Stoker needs the module name “engine”. Rename {_other_engine}.")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


def _find_engine() -> str | None:
    """Make the engine importable without putting ROOT on the path, where its other folders would
    hide a user's own `store` or `pages`. A user's own `engine` is left alone, and its file given.
    """
    ours, found = ROOT / "engine" / "__init__.py", find_spec("engine")
    if found and found.origin:
        return None if Path(found.origin).resolve() == ours else found.origin
    for folder in (found and found.submodule_search_locations) or ():  # It has no __init__.py.
        if any(Path(folder).glob("*.py")):
            return folder
    spec = spec_from_file_location("engine", ours)
    assert spec
    sys.modules["engine"] = module_from_spec(spec)  # Its file holds only a docstring.
    return None


_other_engine = _find_engine()
