from dataclasses import replace

import numpy as np
from plants import as_csv, changed, plant
from playwright.sync_api import expect


def test_a_wide_table_on_a_tablet_and_in_chinese(dashboard, tmp_path):
    page, table = dashboard.page, changed(plant(2000), slice(420, None), air=None)
    others = {f"TE-{n}": np.random.default_rng(n).normal(size=2000).round(2) for n in range(30)}
    table = replace(table, values=table.values.assign(**others))
    (history := tmp_path / "wide.csv").write_bytes(as_csv(table).content)
    page.set_viewport_size({"width": 760, "height": 1024})
    dashboard.open("data?lang=zh")
    expect(page.get_by_test_id("stFileUploaderDropzone")).to_contain_text("200 MB")
    expect(page.get_by_test_id("stFileUploaderDropzone")).not_to_contain_text("Upload")
    logo = page.get_by_test_id("stHeaderLogo")
    assert 'fill="#16293A">Stoker' in logo.evaluate("async at => (await fetch(at.src)).text()")

    page.set_viewport_size({"width": 1366, "height": 768})
    dashboard.open("data")
    dashboard.upload(history)
    dashboard.choose("Targets", "nox")
    dashboard.choose("32 of 33 tags are inputs", "TE-7")
    dashboard.click("Next: check the cleaning")
    dashboard.type("Exclude from", "2024-03-01 08:00", "textbox")
    dashboard.type("Exclude to", "2024-03-31", "textbox")
    dashboard.press("Physical bounds")
    dashboard.click("Exclude this period")
    dashboard.type("At most", "987")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added: the input “air”.")).to_be_in_viewport()
    page.locator("summary", has_text="Inputs").click()
    dashboard.see("32 of 33 tags are inputs")
    expect(page.get_by_role("spinbutton", name="At most")).to_have_value("987")
