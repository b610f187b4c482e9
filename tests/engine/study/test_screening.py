import numpy as np
import pandas as pd

from engine.study.screening import find_counters, find_gappy, find_twins, find_uninformative

ROW = np.arange(1000)
NOISE = np.random.default_rng(0).normal(size=(2, 1000))


def test_counters_go_but_a_tag_that_the_file_was_sorted_by_stays():
    numbers = pd.DataFrame(
        {
            "number": ROW + 1.0,
            "countdown": 5000 - 3.0 * ROW,
            "rising": np.sort(NOISE[0]),
            "hour of day": ROW % 24.0,
            "set-point": ROW // 400.0,
        }
    )
    assert list(find_counters(numbers, timed=False)) == ["number", "countdown"]
    assert list(find_counters(numbers[NOISE[1] > 0], timed=False)) == ["number", "countdown"]
    assert list(find_counters(numbers, timed=True)) == ["number", "countdown", "rising"]


def test_a_totaliser_goes_though_it_resets_and_each_reason_is_true():
    flow = 5 + NOISE[0].clip(-4)
    total = flow.cumsum()
    numbers = pd.DataFrame(
        {
            "once": np.where(ROW < 400, 9000 + total, total - total[399]),
            "twice": total % 2000,
            "stalled": total.clip(max=total[700]),
            "fouling": total % 300,
            "set-point": np.where(ROW // 300 % 2, 10.0, 50.0),
            "flow": flow,
        }
    )
    found = find_counters(numbers, timed=True)
    assert list(found) == ["once", "twice", "stalled"]
    assert "1 reset." in found["once"]
    assert "2 resets." in found["twice"]
    assert "stands still" in found["stalled"]


def test_states_stay_while_labels_and_dead_tags_go():
    values = pd.DataFrame(
        {
            "mill": np.where(ROW % 200 < 90, "On", "Off"),
            "flow": NOISE[0],
            "empty": np.nan,
            "constant": 7.0,
            "one state": np.where(ROW % 2, "Auto", "AUTO "),
            "batch": [f"B{row // 100}" for row in ROW],
            "comment": [f"note {row % 300}" for row in ROW],
        }
    )
    found = find_uninformative(values)
    assert list(found) == ["empty", "constant", "one state", "batch", "comment"]
    assert "7" in found["constant"]


def test_gaps_count_by_the_complete_rows_that_they_cost():
    outage = (ROW < 100) | (ROW > 600)
    present = {"a": outage, "b": outage, "c": outage & (ROW > 20), "lab": ROW % 24 == 0}
    assert list(find_gappy(present)) == ["lab"]


def test_gaps_add_up_across_tags():
    assert list(find_gappy({name: index != ROW % 7 for index, name in enumerate("abc")})) == ["c"]


def test_a_tag_that_has_died_goes():
    assert list(find_gappy({"a": ROW >= 0, "b": ROW >= 0, "dead": ROW < 900})) == ["dead"]


def test_a_duplicate_goes_and_a_near_twin_is_only_remarked_on():
    first = np.where(ROW % 50, NOISE[0], np.nan)
    duplicates, twins = find_twins(
        pd.DataFrame({"a": first, "other": NOISE[1], "same": first, "b": first + 0.01 * NOISE[1]})
    )
    assert (list(duplicates), list(twins)) == (["same"], ["b"])
    assert "“a”" in twins["b"]
