import io
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from plants import changed, plant, study, train
from results import add, damaged, file_of, lose
from workspaces import ENGINEER, start

from engine.base.language import language
from engine.data.split import Part
from engine.optimisers.searches import SEARCHES
from engine.training.catalogue import METHODS, NETWORKS, settings_of
from engine.training.plan import Plan
from stoker.administration.storage import RUN, Item, delete
from stoker.reports.summaries import describe_settings
from stoker.studies.leaderboard import is_damaged, ranking
from stoker.studies.result_workbooks import fit_workbook, leaderboard_workbook
from stoker.studies.review import Review
from store.blobs import DamagedError
from store.jobs import JobState


def reviewed(workspace, table, definition, repeats=1):
    record = workspace.library.study(start(workspace, table, definition))
    table = workspace.library.table(record.dataset_id)
    run = train(table, definition, "elm", repeats, refit=True)
    run_id = add(workspace, record.id, Plan(method="elm", repeats=repeats), run)
    return Review.load(workspace, record, run_id, 0)


def sheets(content, **options):
    return pd.read_excel(io.BytesIO(content), sheet_name=None, **options)


def summary_lines(content):
    return [
        line.dropna().tolist() for _n, line in sheets(content, header=None)["Summary"].iterrows()
    ]


@pytest.mark.parametrize(
    "definition",
    [
        study(),
        study(shares="5-fold"),
        study("shuffled"),
        study("shuffled", "5-fold"),
        study(horizon=3),
        study(mean_rows=4),
        study(inputs=("load", "air")).model_copy(update={"targets": ("nox", "spray")}),
    ],
    ids=["plain", "folds", "shuffled", "shuffled folds", "forecast", "means", "two targets"],
)
def test_the_metrics_agree_with_the_rows_the_history_and_the_scores(workspace, definition):
    history = changed(plant(), slice(100, 110), nox=np.nan)
    backwards = replace(history, values=history.values[::-1], time=history.time[::-1])
    review = reviewed(workspace, backwards, definition, repeats=2)
    content = fit_workbook(review, review.load_tag())
    lines, tables = summary_lines(content), list(sheets(content).values())[1:-1]
    assert any("from before the refit" in str(line) for line in lines)
    starts = [n for n, line in enumerate(lines) if str(line[:1]).startswith("['Scores for")]

    for target, rows, first in zip(definition.targets, tables, starts, strict=True):
        stated = {line[0]: line[1:] for line in reversed(lines[first:]) if line}
        assert (rows["Time"] == backwards.time.to_numpy()[rows["Data row"] - 1]).all()
        recorded = history.values[target].set_axis(history.time).shift(-definition.horizon)
        recorded = recorded.rolling(definition.recipe.mean_rows, min_periods=1).mean()
        assert rows["Measured"].to_numpy() == pytest.approx(recorded[rows["Time"]].to_numpy())
        error = rows["Measured"] - rows["Predicted"]
        assert rows["Residual"].to_numpy() == pytest.approx(error.to_numpy())

        for part in list(Part)[definition.split.folded :]:
            chosen = rows["Part"] == part.label
            size, measured = error[chosen].abs(), rows["Measured"][chosen]
            square = (size**2).mean()
            again = [len(size), square**0.5, size.mean(), 100 * (size / measured).mean()]
            again.append(1 - square / measured.var(ddof=0))
            assert stated[part.label] == pytest.approx(again)
            scored = review.model.provenance.metrics(target, part)
            assert list(scored.model_dump().values()) == pytest.approx(again)

        unseen = rows["Part"] != "Training"
        for low, errors in error[unseen].groupby(rows["load, for the bands"] // 50 * 50):
            again = [len(errors), errors.mean(), (errors**2).mean() ** 0.5]
            if definition.recipe.mean_rows == 1:  # Means span less, so their bands are narrower.
                assert stated[f"{low:.0f} to {low + 50:.0f}"] == pytest.approx(again)


@pytest.fixture(scope="module")
def review(workspace):
    return reviewed(workspace, plant(seed=1), study())


def test_rows_that_outgrow_a_sheet_go_on_to_the_next(review, monkeypatch):
    monkeypatch.setattr("stoker.workbooks.sheets.EXCEL_ROWS", 301)
    found = sheets(fit_workbook(review, ""))
    assert [len(found[name]) for name in ("Values", "Values 2")] == [300, 100]


def test_the_leaderboard_lists_the_jobs_that_gave_no_run(workspace, review):
    lose(workspace, review.record.id, "linear", JobState.CANCELLED)
    lose(workspace, review.record.id, "auto", JobState.FAILED, "No memory.")
    content = leaderboard_workbook(workspace, review.record, review.table)
    board = sheets(content)["Leaderboard"]
    assert board["Verdict"].tolist()[1:] == ["Linear was cancelled.", "Auto failed. No memory."]
    assert board["Test RMSE"].notna().tolist() == [True, False, False]
    assert "The comparison is incomplete: Linear, Auto" in str(summary_lines(content))


@pytest.mark.parametrize("column", ["losses", "trace", "predicted", "model"])
def test_a_damaged_file_costs_only_what_rests_on_it(workspace, review, column):
    with damaged(workspace, review.run_id, column):
        review = Review.load(workspace, review.record, review.run_id, 0)
        assert is_damaged(workspace, review.run_id)
        titles = [finding.title for finding in review.findings()]
        assert titles.count("Some checks cannot be made") == (column != "losses")
        board = sheets(leaderboard_workbook(workspace, review.record, review.table))["Leaderboard"]
        assert board["Test RMSE"][0] > 0
        if column == "predicted":
            with pytest.raises(DamagedError, match=f"predictions of run #{review.run_id} is miss"):
                fit_workbook(review, "")
        else:
            assert "from before the refit" in str(summary_lines(fit_workbook(review, "")))
    assert not is_damaged(workspace, review.run_id)


def test_a_run_can_be_deleted_with_all_its_files_gone(workspace):
    review = reviewed(workspace, plant(seed=2), study())
    for column in ("losses", "trace", "predicted", "model"):
        file_of(workspace, review.run_id, column).unlink()
    delete(workspace, ENGINEER, Item(RUN, review.run_id, "ELM"))
    assert ranking(workspace, review.record.id) == []


def test_settings_are_described_by_their_titles_in_the_readers_language():
    settings = {"hidden": 6, "dynamics": True, "effort": "quick", "patience": None, "gone": 0.5}
    assert describe_settings(settings) == (
        "Hidden units: 6; Use delays and slow responses: Yes; Effort: Quick; gone: 0.5"
    )
    before = language.set("zh")
    try:
        assert not set("aeiou") & set(describe_settings({"dynamics": False, "mode": "serial"}))
    finally:
        language.reset(before)
    for method in (*METHODS, *map("-".join, product(SEARCHES, NETWORKS))):
        for name, field in settings_of(method).items():
            assert describe_settings({name: 1}) == f"{field.title}: 1"
