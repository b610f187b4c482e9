"""People type without pressing Enter, click twice, go back, and leave tabs open."""

import re

import openpyxl
import pandas as pd
import pytest
from dashboard import Dashboard
from plants import as_csv, changed, plant, study
from playwright.sync_api import expect
from servers import Server
from workspaces import ENGINEER, finish, opened, put_in_service, start

from engine.analysis.setup import Control, Setup
from engine.study.definition import Study
from engine.study.recipe import Range
from engine.training.plan import make_plan
from stoker.sensors.versions import promote_run, save_setup
from stoker.studies.periods import read_period

TABLE = changed(plant(4000), [5], spray=99.0)
RUNNING, LIMITS = (Range(tag="load", low=0),), (Range(tag="air", high=100),)
PERIODS = tuple(
    read_period(f"2024-03-01 {hour}:00", f"2024-03-01 {hour}:59", True) for hour in (10, 12)
)
STUDIES = {
    "typed": study(running=RUNNING, limits=LIMITS),
    "left": study(limits=LIMITS),
    "dragged": study(),
    "restored": study(excluded=PERIODS),
    "shared": study(running=RUNNING, limits=LIMITS),
    "translated": study(fill="interpolate"),
    "late": study(limits=LIMITS),
    "two targets": Study(targets=("nox", "spray"), inputs=("load", "air")),
}
ID = {name: number for number, name in enumerate(STUDIES, start=1)}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    with opened(folder / "data", workers=1) as workspace:
        for definition in STUDIES.values():
            start(workspace, TABLE, definition)
        workspace.jobs.submit(ENGINEER, ID["two targets"], [make_plan("linear")])
        finish(workspace, ID["two targets"])
        sensor = put_in_service(workspace, "Alarmed", plant())
        control, first = Control(tag="gone", low=0, high=1, step=1), sensor.version.run_id
        save_setup(workspace, ENGINEER, sensor, Setup(controls=(control,)))
        for run in (first - 1, first):
            promote_run(workspace, run, ENGINEER, "Retired", "")
    with Server(folder) as server:
        yield server.address


@pytest.fixture
def other(dashboard):
    return Dashboard(dashboard.page.context.new_page(), dashboard.address, dashboard.folder)


def clean(user, name, *sections):
    user.open(f"clean?study={ID[name]}")
    user.see("rows are kept")
    user.settle()
    for section in sections:
        user.press(section)


def kept(user, count):
    user.see(f"{count:,} of 4,000 rows are kept")


def field(user, section, label):
    folded = user.page.get_by_test_id("stExpander").filter(has_text=section)
    return folded.get_by_role("spinbutton", name=label)


def test_a_click_takes_in_what_was_typed_before_it(dashboard):
    clean(dashboard, "typed", "Running condition", "Engineering limits")
    dashboard.type("Exclude from", "2024-03-01 10:00", "textbox")
    dashboard.type("Exclude to", "2024/3/1 19:59", "textbox")
    field(dashboard, "Running condition", "At least").fill("400")
    dashboard.hit("Exclude this period")
    outside = ~TABLE.time.between("2024-03-01 10:00", "2024-03-01 19:59")
    kept(dashboard, (outside & (TABLE.values["load"] >= 400)).sum())

    field(dashboard, "Engineering limits", "At most").fill("4.5")
    with dashboard.page.expect_download() as download:
        dashboard.hit("Cleaning workbook")
    download.value.save_as(path := dashboard.folder / "cleaned.xlsx")
    assert "“air” ≤ 4.5" in str(list(openpyxl.load_workbook(path)["Summary"].values))

    field(dashboard, "Engineering limits", "At most").clear()
    field(dashboard, "Running condition", "At least").clear()
    dashboard.hit("Restore 2024-03-01 10:00")
    kept(dashboard, 4000)


def test_what_was_typed_outlasts_leaving_the_page(dashboard):
    clean(dashboard, "left", "Engineering limits")
    dashboard.type("Exclude from", "2024-03-02", "textbox")
    field(dashboard, "Engineering limits", "At most").fill("4.25")
    dashboard.hit("Train", "link")
    dashboard.press("More methods and settings")
    dashboard.type("First seed", "17")
    dashboard.hit("Clean", "link")
    dashboard.press("Engineering limits")
    expect(field(dashboard, "Engineering limits", "At most")).to_have_value("4.25")
    expect(dashboard.page.get_by_role("textbox", name="Exclude from")).to_have_value("2024-03-02")

    field(dashboard, "Engineering limits", "At least").fill("9")
    dashboard.hit("Cleaning workbook")
    dashboard.see("Your change is not saved")
    dashboard.hit("Train", "link")
    dashboard.see("You have a change that is not saved: Clean")
    dashboard.press("More methods and settings")
    expect(dashboard.page.get_by_role("spinbutton", name="First seed")).to_have_value("17")
    dashboard.click("Clean", "link")
    dashboard.see("The low limit of “air” is above its high limit")
    dashboard.click("Discard my change")
    dashboard.see("Next: train")


def test_a_drag_outlasts_a_redraw(dashboard):
    def redraw():
        dashboard.page.get_by_role("switch", name="sigma rule").press("Space")
        dashboard.see("Beyond 3 sigma")

    clean(dashboard, "dragged")
    dashboard.drag_across_the_chart(0.3, 0.6, meanwhile=redraw)
    dashboard.page.get_by_role("button", name="Exclude this period").dblclick()
    label = dashboard.page.get_by_role("button", name="Restore").inner_text()
    ends = pd.to_datetime(re.findall(r"2024\S+ \S+", label))
    shares = (ends - TABLE.time.min()) / (TABLE.time.max() - TABLE.time.min())
    assert list(shares) == pytest.approx([0.3, 0.6], abs=0.04)


def test_a_stale_click_does_nothing_and_says_so(dashboard, other):
    for user in (dashboard, other):
        clean(user, "restored")
    dashboard.hit("Restore 2024-03-01 10:00", click_count=2, delay=150)
    kept(dashboard, 3940)
    other.click("Restore 2024-03-01 10:00")
    other.see("Your click did nothing")
    kept(other, 3940)
    other.see("Restore 2024-03-01 12:00")

    for user in (dashboard, other):
        user.open("sensors?sensor=2")
        user.click("Versions", "tab")
        user.see("Roll back to this")
    dashboard.click("Take out of service")
    dashboard.click("Stop predicting with it")
    expect(dashboard.page.get_by_role("button", name="Put in service")).to_have_count(2)
    other.type("Your name", "Night engineer", "textbox")
    other.hit("Roll back to this")
    other.see("Your click did nothing")
    expect(other.page.get_by_role("button", name="Put in service")).to_have_count(2)


def test_whoever_loses_keeps_what_they_typed(dashboard, other):
    clean(dashboard, "shared", "Running condition")
    clean(other, "shared", "Engineering limits")
    field(dashboard, "Running condition", "At least").fill("400")
    dashboard.page.keyboard.press("Enter")
    kept(dashboard, (TABLE.values["load"] >= 400).sum())
    field(other, "Engineering limits", "At most").fill("50")
    other.hit("Next: train")
    other.see("Your change is not saved")
    expect(field(other, "Engineering limits", "At most")).to_have_value("50")
    other.click("Save mine too")
    other.see("Saved.")
    clean(dashboard, "shared", "Running condition", "Engineering limits")
    expect(field(dashboard, "Running condition", "At least")).to_have_value("400")
    expect(field(dashboard, "Engineering limits", "At most")).to_have_value("50")


def test_a_change_that_comes_too_late_goes_into_the_copy(dashboard, other):
    clean(dashboard, "late", "Engineering limits")
    other.open(f"train?study={ID['late']}")
    for method in ("Auto", "ILSO-FLN"):
        other.page.get_by_test_id("stCheckbox").get_by_text(method, exact=True).click()
    other.click("Start training")
    other.wait_for_jobs("Next: see the leaderboard")
    field(dashboard, "Engineering limits", "At most").fill("50")
    dashboard.page.keyboard.press("Enter")
    dashboard.see("Your change is not saved")
    dashboard.click("Make a copy to change")
    dashboard.see("Changes are saved as you make them")
    dashboard.page.reload()
    dashboard.press("Engineering limits")
    expect(field(dashboard, "Engineering limits", "At most")).to_have_value("50")


def test_another_language_changes_no_choice(dashboard):
    clean(dashboard, "translated", "Gaps and resampling")
    dashboard.press("简体中文")
    dashboard.press("3σ")
    dashboard.see("超出")
    clean(dashboard, "translated", "Gaps and resampling")
    expect(dashboard.page.get_by_role("combobox", name="Missing")).to_have_value("Interpolate")


def test_a_control_that_this_version_lacks_is_no_unsaved_change(dashboard):
    dashboard.open("sensors?sensor=1&setup=1")
    dashboard.see("Controls, for what-if")
    dashboard.settle()
    expect(dashboard.page.get_by_role("button", name="Discard")).to_have_count(0)


def test_an_alarm_limit_can_be_cleared(dashboard):
    highest = dashboard.page.get_by_role("spinbutton", name="Highest nox")
    for text, stored in (("220", "220"), ("", "")):
        dashboard.open("sensors?sensor=1&setup=1")
        highest.fill(text)
        dashboard.hit("Save")
        dashboard.see("Saved.")
        dashboard.page.reload()
        expect(highest).to_have_value(stored)


def test_the_target_goes_along_and_back_takes_one_press(dashboard):
    dashboard.open(f"leaderboard?study={ID['two targets']}")
    dashboard.choose("Target", "spray")
    dashboard.see("RMSE of spray")
    address = dashboard.page.url
    for name, role in (("Next: look at the best", "button"), ("Model", "link")):
        dashboard.click(name, role)
        dashboard.see("Findings")
        expect(dashboard.page.get_by_role("combobox", name="Target")).to_have_value("spray")
        dashboard.page.go_back()
        dashboard.see("RMSE of spray")
        assert dashboard.page.url == address


def test_an_open_tab_outlasts_a_restart(browser, tmp_path):
    with opened(tmp_path / "data", workers=1) as workspace:
        put_in_service(workspace, "NOx", plant())
    (shift := tmp_path / "shift.csv").write_bytes(as_csv(plant(90, seed=3)).content)
    with browser.new_context() as context:
        with Server(tmp_path) as server:
            user, other = (Dashboard(context.new_page(), server.address, tmp_path) for _ in "12")
            user.open("predict")
            user.upload(shift)
            before = pd.read_excel(user.download("Download workbook"), "Predictions")
            other.open("sensors?setup=1")
            other.type("Highest nox", "210")
            other.hit("Save")
            other.see("Saved.")
            other.type("Highest nox", "220")
            other.page.keyboard.press("Enter")
            other.see("Discard my change")
        with Server(tmp_path, port=server.port):
            user.see("This shift was uploaded earlier")
            after = pd.read_excel(user.download("Download workbook"), "Predictions")
            expect(other.page.get_by_role("button", name="Save")).to_be_enabled()
            other.see("Discard my change")
            other.click("Save")
            expect(other.page.get_by_role("button", name="Discard")).to_have_count(0)
            other.page.reload()
            expect(other.page.get_by_role("spinbutton", name="Highest nox")).to_have_value("220")
    pd.testing.assert_frame_equal(before, after)
