import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest

from stoker import ROOT

FOLDERS = (".streamlit", "engine", "pages", "stoker", "store")
FILES = ("README.md", "app.py", "pyproject.toml", "requirements.txt")


def test_the_wheel_holds_the_whole_product_and_runs_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source, site = tmp_path / "source", tmp_path / "site"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, source)
    wanted = {path.relative_to(source) for name in FOLDERS for path in (source / name).rglob("*.*")}
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)

    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["stoker"]
    places = (site, site / "stoker" / "_app")
    assert [path for path in wanted if not any((place / path).exists() for place in places)] == []
    where = "import stoker, engine.training.trial as t; print(t.__file__)"
    assert str(site) in subprocess.check_output([sys.executable, "-c", where], cwd=site, text=True)


@pytest.mark.parametrize("library", ["joblib", "streamlit"])
def test_a_library_whose_private_parts_are_used_is_capped_at_the_tested_version(library):
    major, minor = version(library).split(".")[:2]
    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    assert f"{library}>={major}.{minor},<{major}.{int(minor) + 1} " in requirements
