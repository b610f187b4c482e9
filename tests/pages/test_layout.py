import re

from pages.shared.links import PAGES, path
from stoker import ROOT


def test_the_navigation_lists_every_page():
    assert set(map(path, PAGES)) == set((ROOT / "pages").glob("*/page.py"))


def test_no_page_reaches_the_database_through_the_workspace():
    """An attribute is no import, so import-linter cannot see it."""
    files = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py")]
    assert [file for file in files if re.search(r"\.database\b", file.read_text("utf-8"))] == []
