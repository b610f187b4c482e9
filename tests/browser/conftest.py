import os
import shutil

import pytest
from dashboard import Dashboard
from playwright.sync_api import expect, sync_playwright
from servers import Server

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("STOKER_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("no Chromium on PATH, and STOKER_BROWSER does not name one")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server.address


@pytest.fixture
def dashboard(browser, server, tmp_path):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        dashboard = Dashboard(context.new_page(), server, tmp_path)
        yield dashboard
    assert dashboard.outside_requests == []
