"""Several people at one server, each in a browser of their own."""

from contextlib import ExitStack, closing

import pandas as pd
import pytest
from dashboard import Dashboard
from plants import as_csv, plant, study
from playwright.sync_api import expect
from servers import Server
from workspaces import ENGINEER, PASSWORD, opened, put_in_service, staff, upload

from stoker.studies.records import start_study_on
from store.database import Database
from store.jobs import jobs_of
from store.shifts import list_shifts

HOSTILE = "![x](http://127.0.0.1:9/x) **a** <b>b</b> '\"../=1+1"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    with opened(folder / "data", workers=1) as workspace:
        put_in_service(workspace, HOSTILE, plant())
        for seed in (1, 2):
            upload(workspace, plant(seed=seed), f"{HOSTILE}.csv")
            start_study_on(workspace, ENGINEER, 1, study())
        staff(workspace)
    with Server(folder) as server:
        yield server
    with closing(Database(server.data)) as database:
        plans = [job.plan for job in jobs_of(database, 3)]
        assert all(plans.count(plan) == 1 for plan in plans) and list_shifts(database, 1)


@pytest.fixture
def arrive(browser, shared, tmp_path):
    people = []

    def arrive(name, path):
        context = stack.enter_context(browser.new_context(viewport={"width": 1366, "height": 768}))
        people.append(user := Dashboard(context.new_page(), shared.address, tmp_path))
        user.open(path)
        user.sign_in(name, PASSWORD)
        return user

    with ExitStack() as stack:
        yield arrive
    assert not any(user.outside_requests for user in people)


def test_an_account_from_its_making_to_its_removal(arrive, tmp_path):
    chief = arrive("administrator", "administration")
    chief.page.get_by_role("textbox", name="Name").fill("*Night* shift")
    chief.page.get_by_role("textbox", name="Password").fill(PASSWORD)
    chief.click("Create account")
    chief.see("*Night* shift")

    operator = arrive("*night* shift", "train")
    operator.see("This needs the role “Engineer”")
    operator.page.reload()
    expect(operator.page.get_by_role("link", name="Train")).to_have_count(0)
    operator.click("Predict", role="link")
    (shift := tmp_path / "shift.csv").write_bytes(as_csv(plant(seed=3)).content)
    operator.upload(shift)
    assert operator.download("Download workbook").parent == tmp_path

    chief.click("Remove")
    chief.click("Delete it")
    expect(chief.page.get_by_text("*Night* shift")).to_have_count(0)
    expect(operator.page.get_by_role("button", name="Sign in")).to_be_visible()

    chief.click("Backups", role="tab")
    chief.settle()
    chief.hit("Back up now", click_count=2, delay=100)
    chief.see("on demand")
    chief.click("Audit trail", role="tab")
    chief.see("Find a person")
    done = list(pd.read_excel(chief.download("Download"))["Did"])
    assert (done.count("Removed an account"), done.count("Made a backup")) == (1, 1)
    expect(chief.page.get_by_role("button", name="Fullscreen")).to_be_attached()
    expect(chief.page.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_a_secret_stays_until_its_owner_signs_out_in_any_tab(arrive):
    chief = arrive("administrator", "administration")
    chief.click("API tokens", role="tab")
    chief.type("Name of the program", "Historian", "textbox")
    chief.hit("Create token")
    chief.hit("Create token")
    chief.see("Bearer stoker_")
    chief.click("Backups", role="tab")
    chief.type("Scheduled backups to keep", "9")
    chief.hit("API tokens", role="tab")
    chief.see("You have a change that is not saved: Backups")
    chief.see("Bearer stoker_")

    other = Dashboard(chief.page.context.new_page(), chief.address, chief.folder)
    other.open("account")
    other.hit("Sign out")
    expect(chief.page.get_by_role("button", name="Sign in")).to_be_visible()


def test_a_refused_change_of_role_changes_no_password(arrive):
    chief = arrive("administrator", "administration")
    chief.click("Change")
    form = chief.page.get_by_test_id("stPopoverBody")
    form.get_by_text("Engineer").click()
    form.get_by_role("textbox", name="Password").fill("another long secret")
    form.get_by_role("button", name="Save").click()
    chief.see("There must be an administrator")
    expect(form.get_by_role("textbox", name="Password")).to_have_value("another long secret")
    arrive("administrator", "administration").see("Audit trail")


def test_two_people_edit_and_delete_the_same_things(arrive):
    first, second = (arrive(name, "clean?study=2") for name in ("engineer", "administrator"))
    second.see("rows")
    first.press("Apply the 3-sigma")
    first.settle()
    second.press("Keep steady")
    second.see("changed in another window")

    for user in (first, second):
        user.open("shifts?sensor=1&shift=1")
        user.click("Delete this shift")
    first.click("Delete it")
    first.page.wait_for_url(lambda url: "shift=1" not in url)
    second.click("Delete it")
    second.see("has been deleted")

    first.open("storage")
    first.click("Studies", role="tab")
    first.choose("To delete", "2 · nox · history.csv")
    first.click("Delete")
    first.click("Delete it")
    first.see("is deleted")


def test_a_double_click_on_train_makes_one_job(arrive):
    user = arrive("engineer", "train?study=3")
    user.settle()
    user.page.get_by_role("button", name="Start training").dblclick()
    user.wait_for_jobs("3 runs are finished")


def test_names_stay_text(arrive):
    user = arrive("engineer", "overview")
    for page in ("Overview", "Past shifts", "Predict"):
        user.click(page, role="link")
        user.settle()
        main = user.page.get_by_test_id("stMain")
        shown = main.inner_text() + "".join(
            box.input_value() for box in main.get_by_role("combobox").all()
        )
        assert HOSTILE in shown.replace("\u2060", "")
        expect(main.locator("img, b")).to_have_count(0)
