from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from plants import as_csv, changed, plant, shift, slow_plant, some_rows, study
from workspaces import ENGINEER, OPERATOR, finish, put_in_service, upload

from engine.analysis.advice import Goal
from engine.analysis.health import HealthState
from engine.analysis.setup import Control, Setup
from engine.base.errors import InputError
from engine.data.table import ReadOptions, Source
from engine.model.prediction import predict
from engine.study.definition import Study
from engine.study.recipe import Range
from stoker.administration.storage import RUN, Item, delete
from stoker.reports.instruments import instruments_to_check
from stoker.sensors.challenge import compare_challenger
from stoker.sensors.health import health_of
from stoker.sensors.renamed_tags import check_aliases, with_aliases
from stoker.sensors.retraining import retrain
from stoker.sensors.shifts import read_for, run_all, stored_answer
from stoker.sensors.versions import (
    find_sensor,
    model_of,
    promote,
    promote_run,
    roll_back,
    save_setup,
)
from stoker.sensors.what_if import WhatIf
from store.sensors import load_version_file
from store.shifts import list_shifts

TABLE = slow_plant(6000)
HISTORY = some_rows(TABLE, slice(0, 2000))


def test_a_contiguous_shift_carries_on_from_the_last_and_a_later_one_starts_cold(workspace, sensor):
    upload(workspace, shift(0))
    [second], _ = upload(workspace, shift(1))
    together = predict(model_of(workspace, sensor), shift(0, rows=800))
    assert_allclose(second.prediction.estimates[0].predicted, together.estimates[0].predicted[400:])
    assert "warming up" not in second.prediction.reason[0]
    assert "warming up" in upload(workspace, shift(3))[0][0].prediction.reason[0]

    stored = stored_answer(workspace, sensor, list_shifts(workspace.database, sensor.id)[1])
    pd.testing.assert_frame_equal(stored.prediction.frame(), second.prediction.frame())


@pytest.mark.parametrize("timed", [True, False])
def test_the_same_or_overlapping_rows_count_once(workspace, timed):
    table = plant(1000, timed=timed)
    sensor = put_in_service(workspace, f"Overlap {timed}", some_rows(table, slice(0, 500)))
    rows = some_rows(table, slice(500, 800))
    upload(workspace, rows)
    once = health_of(workspace, sensor)[0]
    upload(workspace, rows, "a copy.csv")
    upload(workspace, changed(some_rows(rows, slice(100, None)), slice(None), nox=np.nan))
    assert len(list_shifts(workspace.database, sensor.id)) == 2
    pd.testing.assert_frame_equal(health_of(workspace, sensor)[0].periods, once.periods)


def test_every_sensor_that_fits_runs_and_a_renamed_tag_is_remembered(workspace, sensor):
    put_in_service(workspace, "Without air", HISTORY, study(inputs=("load",)))
    renamed = replace(shift(0), values=shift(0).values.rename(columns={"air": "FT-201"}))
    answers, [refusal] = upload(workspace, renamed)
    assert [answer.name for answer in answers] == ["Without air"]
    assert (refusal.absent, refusal.spare) == (["air"], ["FT-201"])
    save_setup(workspace, ENGINEER, sensor, with_aliases(sensor, {"air": "FT-201"}).setup)
    for table in (renamed, shift(1)):
        assert len(upload(workspace, table)[0]) == 2


def test_a_renamed_target_is_asked_about(workspace, sensor):
    values = shift(0).values
    [refusal] = upload(workspace, replace(shift(0), values=values.rename(columns={"nox": "AT-9"})))[
        1
    ]
    assert (refusal.ran, refusal.absent, refusal.spare) == (True, ["nox"], ["AT-9"])
    assert health_of(workspace, sensor)[0].state == HealthState.UNVERIFIED
    assert upload(workspace, replace(shift(0), values=values.drop(columns="nox")))[1] == []


def test_an_operators_mapping_keeps_back_only_the_shifts_that_need_it(workspace, sensor):
    mapped = with_aliases(sensor, {"load": "Output"})
    renamed = replace(shift(0), values=shift(0).values.rename(columns={"load": "Output"}))
    for table, stored in ((renamed, 0), (shift(1), 1)):
        run_all(workspace, OPERATOR, [mapped], [as_csv(table)], table)
        assert len(list_shifts(workspace.database, sensor.id)) == stored
    in_ppm = replace(sensor, setup=Setup(units={"nox": "ppm"}, aliases={"nox": "AT-9"}))
    table = replace(table, values=table.values.rename(columns={"nox": "AT-9"}), units={"AT-9": "%"})
    with pytest.raises(InputError, match="is in % here"):
        check_aliases(workspace, in_ppm, table)
    crews = replace(table, values=table.values.assign(**{"AT-9": "A"}), units={})
    with pytest.raises(InputError, match="one holds text"):
        check_aliases(workspace, in_ppm, crews)


def test_drift_retrain_promote_and_roll_back(workspace, sensor):
    with pytest.raises(InputError, match="stored shifts hold 0"):
        retrain(workspace, ENGINEER, sensor)
    states = []
    for number in range(10):
        upload(workspace, shift(number, offset=0 if number < 2 else 2.5))
        states.append(health_of(workspace, sensor)[0].state)
    assert states[:3] == [HealthState.HEALTHY] * 3 and states[5:] == [HealthState.BIASED] * 5

    study_id = retrain(workspace, ENGINEER, sensor)
    finish(workspace, study_id)
    result = compare_challenger(workspace, sensor, study_id)
    [(before, after)] = result.scores
    assert (result.won, before.rows) == (True, 1200)
    assert before.rmse == pytest.approx(np.hypot(2.5, 1), rel=0.1)
    [level] = workspace.library.study(study_id).study.recipe.new_levels
    assert (level.size, after.rmse) == pytest.approx((2.5, 1), rel=0.1) and not result.warning
    assert level.position / 60_000 == pytest.approx(TABLE.time[2800].timestamp() / 60, abs=5)

    promote_run(workspace, result.run.id, ENGINEER, sensor.name.upper(), result.sentence)
    promoted = find_sensor(workspace, sensor.name)
    assert health_of(workspace, promoted) == []
    with pytest.raises(InputError, match="in service"):
        delete(workspace, ENGINEER, Item(RUN, result.run.id, ""))
    roll_back(workspace, replace(ENGINEER, name="Night engineer"), promoted, sensor.version)
    versions = find_sensor(workspace, sensor.name).versions
    assert [version.who for version in versions] == ["Day engineer"] * 2 + ["Night engineer"]
    first, last = (load_version_file(workspace.database, versions[n].id) for n in (0, -1))
    assert first == last
    assert health_of(workspace, find_sensor(workspace, sensor.name))[0].state == HealthState.BIASED
    delete(workspace, ENGINEER, Item(RUN, result.run.id, ""))


def test_an_exported_model_imports_and_can_be_retrained_from_shifts_alone(workspace, sensor):
    content = load_version_file(workspace.database, sensor.version.id)
    with pytest.raises(InputError, match="damaged"):
        promote(workspace, Source("m.stoker", content[:-30]), None, ENGINEER, "Imported", "")
    assert find_sensor(workspace, "Imported") is None
    promote(workspace, Source("m.stoker", content), None, ENGINEER, "Imported", "")
    first, second = upload(workspace, shift(0))[0]
    pd.testing.assert_frame_equal(first.prediction.frame(), second.prediction.frame())
    imported = find_sensor(workspace, "Imported")
    study_id = retrain(workspace, ENGINEER, imported)
    finish(workspace, study_id)
    assert compare_challenger(workspace, imported, study_id).scores[0][1].rows == 120


def test_a_challenger_keeps_the_labs_turnaround(workspace):
    history = changed(HISTORY, slice(None), **{"nox lab turnaround": 2.0})
    sensor = put_in_service(workspace, "With a slow lab", history)
    upload(workspace, shift(0))
    study_id = retrain(workspace, ENGINEER, sensor)
    finish(workspace, study_id)
    assert workspace.library.study(study_id).study.lab_delay == 7200


def test_a_sensor_keeps_its_quantity(workspace, sensor):
    with pytest.raises(InputError, match="Give it another name"):
        put_in_service(workspace, sensor.name, HISTORY, Study(targets=("air",), inputs=("load",)))


def test_a_corrected_reading_replaces_the_misread_shift(workspace, sensor):
    rows = b"".join(b"05/03/2024 08:%02d,450,4,20\n" % minute for minute in range(30))
    sources = [Source("shift.csv", b"Time,load,air,spray\n" + rows)]
    for day_first in (False, True):
        table = read_for(workspace, [sensor], sources, ReadOptions(day_first=day_first))
        run_all(workspace, ENGINEER, [sensor], sources, table)
    assert [one.start.month for one in list_shifts(workspace.database, sensor.id)] == [3]


def test_advice_keeps_another_sensors_limit_or_says_that_it_cannot(workspace, sensor):
    noise, fan = np.random.default_rng(1).normal(size=(2, 2000))
    values = HISTORY.values.assign(dust=102 - 10 * HISTORY.values["air"] + 0.7 * noise, fan=fan)
    history = replace(HISTORY, values=values.rename(columns={"air": "AIR"}))
    dust = put_in_service(
        workspace, "Dust", history, Study(targets=("dust",), inputs=("AIR", "fan"))
    )
    save_setup(workspace, ENGINEER, dust, Setup(alarms=(Range(tag="dust", high=65),)))
    controls = (Control(tag="air", low=2, high=6, step=4),)
    save_setup(workspace, ENGINEER, sensor, Setup(controls=controls))
    rows = changed(shift(0, rows=3), slice(None), air=[5.0, 3.0, 5.0], nox=np.nan)
    upload(workspace, replace(rows, values=rows.values.assign(fan=[0.1, 0.2, np.nan])))

    sensor = find_sensor(workspace, sensor.name)
    [stored] = list_shifts(workspace.database, sensor.id)
    free, blocked, blind = (
        WhatIf.at(workspace, sensor, stored, row).suggest(Goal(0, "lower")) for row in range(3)
    )
    assert 3.7 < free.moves["air"] < 3.9
    assert (blocked.moves, blind.moves) == ({}, {})
    assert "“dust” ≤ 65" in blocked.sentence and "“Dust”" in blind.sentence


def test_a_shift_keeps_its_faults_and_a_tag_that_is_done_without_can_be_mapped(workspace, sensor):
    renamed = replace(shift(0), values=shift(0).values.rename(columns={"spray": "FT-305"}))
    [found], [offer] = upload(workspace, renamed)
    assert (offer.ran, offer.absent, offer.spare) == (True, ["spray"], ["FT-305"])
    [record] = list_shifts(workspace.database, sensor.id)
    for prediction in (found.prediction, stored_answer(workspace, sensor, record).prediction):
        [instrument] = instruments_to_check(prediction)
        assert (instrument.tag.name, len(instrument.faulty)) == ("spray", 400)
        assert instrument.course["estimate"].between(10, 30).all()
