import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
from dashboard import Dashboard
from plants import as_csv, changed, plant
from playwright.sync_api import expect

from stoker.cli import main


def saved(folder, table, name="history.csv"):
    (folder / name).write_bytes(as_csv(table).content)
    return folder / name


def start_study(dashboard, path, target):
    dashboard.open("data")
    dashboard.upload(path)
    dashboard.choose("Targets", target)
    dashboard.click("Next: check the cleaning")
    dashboard.see("rows are kept")


def test_from_upload_to_a_checked_workbook(dashboard):
    dashboard.open()
    history, shift = dashboard.download("Sample history"), dashboard.download("Sample shift")
    dashboard.click("Upload history")
    dashboard.see("1. Upload history")
    dashboard.upload(history)
    dashboard.see("10,080 rows")
    dashboard.choose("Targets", "Heat rate")
    dashboard.see("It looks calculated from")
    dashboard.click("Next: check the cleaning")
    dashboard.see("The plant stops")
    dashboard.click("Next: train")
    dashboard.click("Start training")
    dashboard.see("You can close this tab")

    link = dashboard.page.url
    dashboard.page.goto("about:blank")
    dashboard.page.goto(link)
    dashboard.wait_for_jobs()
    dashboard.click("Next: see the leaderboard")
    dashboard.see("less validation error than the linear model")
    board = pd.read_excel(dashboard.download("Download"))
    assert [name.split()[0] for name in board["Run"]][-2:] == ["Linear", "Mean"]
    dashboard.click("Next: look at the best")
    dashboard.see("Findings")
    dashboard.page.reload()
    dashboard.click("More")
    model = dashboard.download("Model file")
    dashboard.page.keyboard.press("Escape")
    for tab, text in (
        ("Residuals", "Share of rows"),
        ("What drives it", "Which tags drive it"),
        ("How it was made", "History files"),
    ):
        dashboard.click(tab, role="tab")
        dashboard.see(text)

    dashboard.click("Try it on a shift")
    dashboard.see("needs these tags")
    dashboard.upload(shift)
    dashboard.see("of 480 rows")
    workbook = dashboard.download("Download workbook")
    assert len(openpyxl.load_workbook(workbook)["Summary"]._charts) == 1
    rows = pd.read_excel(workbook, "Predictions")
    assert len(rows) == 480
    assert set(rows["status"]) == {"ok", "caution"}
    timed_out = rows[rows["Main steam pressure"].isna()][5:]  # At first, its last value is held.
    assert len(timed_out) == 20 and timed_out["reason"].str.contains("Main steam pressure").all()
    trusted = rows[rows["status"] == "ok"]
    assert trusted["Heat rate_residual"].abs().mean() < 0.25 * trusted["Heat rate"].std()

    assert main(["predict", str(model), str(shift), "--out", str(shift.with_suffix(".csv"))]) == 0
    by_command = pd.read_csv(shift.with_suffix(".csv"))
    np.testing.assert_allclose(by_command["Heat rate_predicted"], rows["Heat rate_predicted"])

    dashboard.page.reload()
    dashboard.upload(saved(dashboard.folder, plant(30), "another unit.csv"))
    dashboard.see("The file has no columns for “Main steam pressure”")


def test_one_click_runs_the_sample(dashboard):
    dashboard.open()
    dashboard.click("Try the sample")
    dashboard.wait_for_jobs("less validation error than the linear model")


def test_cleaning_is_saved_and_a_job_can_be_cancelled(dashboard, tmp_path):
    start_study(dashboard, saved(tmp_path, plant(2000)), "nox")
    dashboard.drag_across_the_chart(0.2, 0.3)
    dashboard.click("Exclude this period")
    dashboard.see("Restore 2024-03-01")
    dashboard.page.reload()
    dashboard.see(re.compile(r"1,7\d\d of 2,000 rows are kept"))

    dashboard.click("Next: train")
    dashboard.press("More methods and settings")
    dashboard.page.get_by_role("spinbutton", name="Equal evaluations").fill("10000000")
    dashboard.page.keyboard.press("Enter")
    dashboard.click("Compare the published methods")
    dashboard.wait_for_jobs("Search iteration")
    cancel = dashboard.page.get_by_role("button", name="Cancel")
    while left := cancel.count():
        cancel.last.click()
        expect(cancel).not_to_have_count(left)
    dashboard.see("DEGWO-BP was cancelled")
    dashboard.click("Clean", role="link")
    dashboard.see("Excluded: 2024-03-01")
    dashboard.click("Make a copy to change")
    dashboard.see("Restore 2024-03-01")


def test_a_second_tab_undoes_no_change(dashboard, tmp_path):
    start_study(dashboard, saved(tmp_path, changed(plant(900), [5], nox=230.0, air=9.0)), "nox")
    other = Dashboard(dashboard.page.context.new_page(), dashboard.address, tmp_path)
    other.page.goto(dashboard.page.url)
    other.press("Remove spikes")
    other.press("Apply the 3-sigma rule")
    other.see("Beyond 3 sigma")
    dashboard.choose("Show", "air")
    dashboard.see("Beyond 3 sigma")
    other.page.reload()
    other.see("Beyond 3 sigma")


def test_bad_files_get_a_message(dashboard, tmp_path):
    for name, content in {
        "empty.csv": b"",
        "broken.xlsx": b"PK\x03\x04?",
        "bare.csv": b"a,b\n",
    }.items():
        (tmp_path / name).write_bytes(content)
        dashboard.open("data")
        dashboard.upload(tmp_path / name)
        expect(dashboard.page.get_by_role("alert")).to_contain_text(name)


def test_tag_names_stay_text(dashboard, tmp_path):
    name = "a*b*c <b>$x$</b> ![i](/x.png) :red[y] -> www.z.example"
    table = plant()
    table = replace(table, values=table.values.rename(columns={"nox": name}))
    start_study(dashboard, saved(tmp_path, table), name)
    expect(dashboard.page.locator(".ytitle").first).to_have_text(name)
    dashboard.click("Next: train")
    heading = dashboard.page.get_by_role("heading", name="Methods to try")
    assert heading.inner_text().replace("\u2060", "").strip() == f"Methods to try on {name}"
    assert heading.locator("img, em, b, a[href^=http]").count() == 0
