import numpy as np
import pandas as pd
import pytest

from engine.study import leaks

ROWS = 3000
ROW = np.arange(ROWS)


def find_leaks(inputs, target):
    return leaks.find_leaks(inputs, target)[0]


def noise(seed):
    return np.random.default_rng(seed).normal(size=ROWS)


LOAD = 450 + 120 * np.sin(ROW / 70) + 30 * np.sin(ROW / 13)
WEATHER = np.sin(ROW / 190)
HONEST = pd.DataFrame(
    {"load": LOAD + noise(0), "steam": 3 * LOAD + 5 * noise(1), "air": WEATHER + 0.01 * noise(2)}
)
COAL = pd.Series(0.4 * LOAD + 3 * WEATHER + noise(3), name="coal")
LEAKS = {
    "twin meter": COAL + 0.2 * noise(4),
    "other unit": COAL / 3.6,
    "reciprocal": 1000 / COAL,
    "rounded": (COAL * 0.0005).round(2),
    "corrected": COAL * (1 - 0.03 * HONEST["air"]),
    "corrected, in another unit": 29 * COAL * (1 - 0.1 * WEATHER),
    "per unit of load": COAL / HONEST["load"],
    "with faults of its own": (2 * COAL).mask(ROW % 9 == 0).mask(ROW % 50 == 1, 0),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_found_and_its_honest_neighbours_stay(kind):
    found = find_leaks(HONEST.assign(suspect=LEAKS[kind]), COAL)
    assert list(found) == ["suspect"]
    assert "“coal”" in found["suspect"]


def test_a_leak_is_found_from_a_sparse_target():
    lab = COAL.where(ROW % 24 == 0)
    assert list(find_leaks(HONEST.assign(suspect=LEAKS["corrected"]), lab)) == ["suspect"]


def test_a_loss_that_gives_the_product_away_goes_and_the_feed_stays():
    feed, loss = (90 + noise(0)).round(1), (1.3 + 0.2 * noise(1)).round(2)
    inputs = pd.DataFrame({"loss": loss, "feed": feed, "other": noise(2)})
    assert list(find_leaks(inputs, pd.Series(feed - loss))) == ["loss"]


@pytest.mark.parametrize(
    "target",
    [
        0.4 * LOAD + 0.3 * noise(5),
        0.4 * HONEST["load"] + 5 * WEATHER + 0.3 * noise(5),
        HONEST["load"] * 0.95 + 5 * WEATHER + noise(5),
    ],
    ids=["follows load", "follows load's every move", "of load's own size"],
)
def test_a_strong_honest_predictor_stays(target):
    assert find_leaks(HONEST, pd.Series(target)) == {}


def test_a_sole_cause_stays_however_closely_it_is_followed():
    inputs = pd.DataFrame({"inlet": 500 + 10 * noise(0), "other": noise(1)})
    assert find_leaks(inputs, inputs["inlet"] + 20 + 0.5 * noise(2) + WEATHER) == {}


def test_a_staged_cause_is_no_rounded_copy():
    fans = pd.DataFrame({"fans": 1.0 + ROW // 50 % 6})
    assert find_leaks(fans, 100 * fans["fans"] + 8 * noise(0)) == {}


CAUSES = pd.DataFrame({"a": 400 + 80 * noise(0), "b": 20 + 2 * noise(1), "c": noise(2)})


@pytest.mark.parametrize(
    ("formula", "doubted"), [("a + b", "b"), ("a * b", "b"), ("a / b", "b"), ("a + 0.1 * b", "a")]
)
def test_independent_causes_of_an_exact_target_stay_with_a_doubt(formula, doubted):
    sure, unsure = leaks.find_leaks(CAUSES, CAUSES.eval(formula))
    assert not sure
    assert doubted in unsure


@pytest.mark.parametrize("error", [0, 0.01, 0.1])
@pytest.mark.parametrize("scale", [1, 1.8])
def test_a_noisy_twin_goes_on_any_scale(scale, error):
    target = CAUSES.eval("a + 20 * b + 20 * c") + 5 * noise(3)
    twin = scale * (target + error * target.std() * noise(4))
    assert list(find_leaks(CAUSES.assign(twin=twin), target)) == ["twin"]


def test_load_stays_among_other_tags_that_follow_it():
    load = CAUSES["a"]
    inputs = CAUSES.assign(steam=load + 30 * noise(3), air=load + 40 * noise(4))
    assert find_leaks(inputs, 0.4 * load + noise(5)) == {}
