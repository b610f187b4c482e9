import os
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plants import as_csv, plant, study, train

from engine.base.errors import InputError
from engine.data.split import Part
from engine.model.model_file import dump_model
from engine.training.plan import Plan
from store import folder
from store.backups import Occasion
from store.database import Database
from store.datasets import add_dataset, list_datasets, load_original, load_table
from store.jobs import JobState, add_job, jobs_of, move_job
from store.runs import add_run, load_model_file, mean_scores, ranked_runs
from store.studies import add_study, list_studies, update_study


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield database


def store_study(database, table=None):
    table = plant() if table is None else table
    with database.transaction() as cursor:
        return add_study(cursor, add_dataset(cursor, [as_csv(table)], table), study())


def store_job(database, **plan):
    with database.transaction() as cursor:
        return add_job(cursor, 1, Plan(**plan))


def revise_study(database, study_id, study, seen=None):
    with database.transaction() as cursor:
        update_study(cursor, seen or list_studies(database, study_id)[0], study)


def test_of_two_edits_from_the_same_start_the_second_is_refused(database):
    [seen] = list_studies(database, store_study(database))
    revise_study(database, 1, study(sigma=True), seen)
    with pytest.raises(InputError, match="Someone else"):
        revise_study(database, 1, study(spikes=False), seen)
    assert list_studies(database)[0].study == study(sigma=True)


def test_a_table_comes_back_whole_whatever_its_names(database):
    names = ["Temp", "temp", "time", "'); DROP TABLE runs; --"]
    values = plant().values.set_axis(names, axis=1).assign(煤种=pd.Series(["甲", None] * 200))
    table = replace(plant(), values=values, notes=("A note.",), missing={"Temp": {"Bad": 1}})
    store_study(database, table)
    loaded = load_table(database, 1)
    pd.testing.assert_frame_equal(loaded.values, table.values)
    pd.testing.assert_series_equal(loaded.time, table.time)
    assert (loaded.units, loaded.notes, loaded.missing) == (table.units, table.notes, table.missing)
    assert load_original(database, 1, 0) == as_csv(table).content


def test_the_same_upload_is_stored_once(database):
    assert [store_study(database), store_study(database)] == [1, 2]
    assert len(list_datasets(database)) == 1


def test_a_failed_write_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.transaction() as cursor:
        add_dataset(cursor, [as_csv(plant())], plant())
        raise ZeroDivisionError
    assert list_datasets(database) == []


def test_a_study_is_frozen_by_a_job_unless_that_is_cancelled(database):
    store_study(database)
    job = store_job(database, method="linear")
    with pytest.raises(InputError, match="no longer change"):
        revise_study(database, 1, study(sigma=True))
    with database.transaction() as cursor:
        move_job(cursor, job.id, JobState.CANCELLED)
    revise_study(database, 1, study(sigma=True))
    assert list_studies(database)[0].study.recipe.sigma


def test_many_clicks_make_one_job(database):
    store_study(database)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: store_job(database, method="bp"), range(20)))
    assert len(jobs_of(database, 1)) == 1


def test_a_cancelled_job_gets_no_run(database):
    store_study(database)
    job = store_job(database, method="linear")
    with database.transaction() as cursor:
        move_job(cursor, job.id, JobState.CANCELLED)
    add_run(database, job.id, train(plant()))
    assert ranked_runs(database, 1) == []


def test_runs_are_ranked_averaged_and_kept_across_a_restart(tmp_path):
    run = train(plant(), method="elm", repeats=3)
    with closing(Database(tmp_path)) as database:
        store_study(database)
        add_run(database, store_job(database, method="mean").id, train(plant(), method="mean"))
        add_run(database, store_job(database, method="elm", repeats=3).id, run)
    with closing(Database(tmp_path)) as database:
        assert [record.name for record in ranked_runs(database, 1)] == ["ELM #2", "Mean #1"]
        assert load_model_file(database, 2) == dump_model(run.model)
        scores = mean_scores(database, 1, "nox").loc[2]
    errors = [attempt.scores[Part.TEST].metrics.rmse for attempt in run.trials]
    assert scores["test_rmse"] == pytest.approx(np.mean(errors))
    assert scores["test_spread"] == pytest.approx(np.std(errors, ddof=1))


def test_databases_and_backups_take_the_pinned_file_format(database, tmp_path, monkeypatch):
    setting = "storage_compatibility_version"
    assert database.value("SELECT current_setting(?)", setting) == "v2.0.0"
    # That may be the installed DuckDB's own, so an older one shows that the pin is what counts.
    monkeypatch.setitem(folder._CONFIG, setting, "v1.4.0")
    with (
        closing(Database(tmp_path / "new")) as new,
        zipfile.ZipFile(new.back_up(Occasion.ASKED)) as archive,
    ):
        copy = Path(archive.extract(folder.NAME, tmp_path / "copy"))
    for path in (new.folder / folder.NAME, copy):
        with folder.connect(path) as connection:
            query = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE NOT internal"
            assert connection.execute(query).fetchall() == [("v1.4.0+",)]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_folders_are_private_but_on_windows_inherit_their_rights(tmp_path, monkeypatch):
    with closing(Database(tmp_path / "data", tmp_path / "backups")) as database:
        database.back_up(Occasion.ASKED)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o700}
    (usual := tmp_path / "usual").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        folder.make_private(tmp_path / "windows")
    assert (tmp_path / "windows").stat().st_mode == usual.stat().st_mode


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    with closing(Database(tmp_path)) as database, database.transaction() as cursor:
        cursor.execute("INSERT INTO format VALUES (999)")
    with pytest.raises(InputError, match="newer Stoker"):
        Database(tmp_path)
