from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plants import changed, in_autumn, shift, some_rows
from workspaces import ENGINEER, upload

from engine.data.rows import stack
from engine.model.prediction import predict
from stoker.administration.storage import SHIFT, Item, delete
from stoker.sensors.shifts import answer
from stoker.sensors.versions import model_of
from store.shifts import list_shifts


def with_lab_values(table):
    return changed(table, table.values.index % 50 > 0, nox=np.nan)


@pytest.mark.parametrize("seed", range(3))
def test_shifts_cut_anyhow_and_sent_again_give_the_result_of_one_file(workspace, sensor, seed):
    """A bias is learned in the first rows, and is still remembered 4,000 rows later."""
    table = changed(with_lab_values(shift(0, rows=4000, offset=3)), slice(600, None), nox=np.nan)
    whole, rng = predict(model_of(workspace, sensor), table).results, np.random.default_rng(seed)
    edges = np.unique([0, *rng.integers(4000, size=9), 3998, 3999, 4000])
    pieces = [
        slice(max(0, start - rng.choice([0, 1, 70])), stop) for start, stop in pairwise(edges)
    ]
    for rows in [*pieces[:7], pieces[2], pieces[6], *pieces[7:]]:
        [found], _ = upload(workspace, some_rows(table, rows))
        assert_allclose(found.prediction.results.corrected, whole.corrected[rows], rtol=1e-9)
        assert_allclose(found.prediction.results.half_width, whole.half_width[rows], rtol=1e-9)
    assert whole.corrected[-1] - whole.raw[-1] > 0.1


def test_a_stored_result_time_holds_for_later_uploads_that_have_none(workspace, sensor):
    plain = changed(shift(0), slice(None), nox=np.nan)
    lab = {"nox": shift(0).values["nox"][50] + 3, "nox lab turnaround": 3.0}
    table = changed(plain, [50], **lab)
    whole = predict(model_of(workspace, sensor), table).results
    assert np.argmax(whole.corrected != whole.raw) == 231
    for sent, rows in (
        (table, slice(100)),
        (plain, slice(100, 250)),  # From the state.
        (plain, slice(40, 300)),  # Among stored rows.
        (plain, slice(300, None)),  # After a replay.
    ):
        [found], _ = upload(workspace, some_rows(sent, rows))
        assert_allclose(found.prediction.results.corrected, whole.corrected[rows], rtol=1e-9)


def test_a_following_shift_replays_no_stored_row(workspace, sensor, monkeypatch):
    upload(workspace, shift(0))
    monkeypatch.setattr("stoker.sensors.continuity.merge", None)
    monkeypatch.setattr(workspace.library, "prediction", None)
    result, _checkpoint = answer(workspace, sensor, shift(1))
    assert result.prediction.reason[0] == ""


def test_a_late_or_deleted_shift_changes_what_the_next_goes_on_from(workspace, sensor):
    def next_is_as_after(*shifts):
        whole = predict(model_of(workspace, sensor), stack([*shifts, shift(2)])).results
        found = answer(workspace, sensor, shift(2))[0].prediction.results
        assert_allclose(found.corrected, whole.corrected[-400:], rtol=1e-9)

    first, second = with_lab_values(shift(0, offset=3)), changed(shift(1), slice(None), nox=np.nan)
    upload(workspace, second)
    next_is_as_after(second)
    upload(workspace, first)
    next_is_as_after(first, second)
    upload(workspace, second)
    delete(workspace, ENGINEER, Item(SHIFT, list_shifts(workspace.database, sensor.id)[1].id, ""))
    next_is_as_after(second)


def test_stored_shifts_keep_the_repeated_hour(workspace, sensor):
    table = in_autumn(with_lab_values(shift(0, offset=3)), change_at=280)
    whole = predict(model_of(workspace, sensor), table).results
    for rows in (slice(200), slice(150, 345), slice(345, None)):  # The overlap forces a replay.
        [found], _ = upload(workspace, some_rows(table, rows))
        assert_allclose(found.prediction.results.corrected, whole.corrected[rows], rtol=1e-9)


def test_a_repeated_hour_that_is_split_across_uploads_is_marked(workspace, sensor):
    table = in_autumn(shift(0), change_at=280)
    for rows in (slice(280), slice(200, 280)):  # The same readings again are no second pass.
        [first], _ = upload(workspace, some_rows(table, rows))
        assert not first.prediction.reason.str.contains("set back").any()
    [second], _ = upload(workspace, some_rows(table, slice(280, None)))
    assert list(second.prediction.reason.str.contains("set back")) == [True] * 60 + [False] * 60
    assert set(second.prediction.status[:60]) == {"caution"}


def test_a_damaged_state_is_worked_out_again(workspace, sensor):
    upload(workspace, shift(0, offset=1))
    before = answer(workspace, sensor, shift(1))[0].prediction.results.corrected
    [(name,)] = workspace.database.rows("SELECT state FROM states WHERE sensor_id = ?", sensor.id)
    (workspace.database.files.folder / name).write_bytes(b"damaged")
    assert_allclose(answer(workspace, sensor, shift(1))[0].prediction.results.corrected, before)


def test_a_request_that_overlaps_stored_rows_keeps_their_lab_values_and_the_rows_between(
    workspace, sensor
):
    table = changed(with_lab_values(shift(0, rows=450, offset=4)), slice(400, None), nox=np.nan)
    whole = predict(model_of(workspace, sensor), table).results
    upload(workspace, some_rows(table, slice(400)))
    for rows in (np.r_[280:450], np.r_[375, 400:450]):
        request = changed(some_rows(table, rows), slice(None), nox=np.nan)
        found = answer(workspace, sensor, request)[0].prediction.results
        assert_allclose(found.corrected, whole.corrected[rows], rtol=1e-9)
