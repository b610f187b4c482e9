from dataclasses import replace

import numpy as np
import pytest
from plants import simulated, train

from engine.analysis.advice import Goal, Limit, OperatingPoint, advise
from engine.analysis.setup import Control
from engine.data.split import Split
from engine.simulator import simulate
from engine.simulator.process import respond
from engine.study.proposal import propose
from engine.study.recipe import Range

UNIT = simulate(7, seed=1, drift=False)
TABLE = simulated(UNIT)
CAUSES = [
    "Load",
    "Flue gas O2",
    "Burner tilt",
    "Overfire air damper",
    "Reheat gas damper",
    "Top mill",
]
CONTROLS = [
    Control(tag="Flue gas O2", low=2.5, high=7, step=0.6),
    Control(tag="Burner tilt", low=-25, high=25, step=8),
    Control(tag="Overfire air damper", low=20, high=90, step=15),
]
ROWS = range(8600, 10_000, 140)


def model_of(target):
    table = replace(TABLE, values=TABLE.values[[*CAUSES, target]])
    return train(table, propose(table, (target,), Split()).study, "bp", dynamics=True).model


@pytest.fixture(scope="module")
def models():
    return {target: model_of(target) for target in ("NOx", "Reheat temperature A")}


def at(model, row):
    return OperatingPoint(model, TABLE.values[CAUSES].iloc[[row]], {tag: tag for tag in CAUSES})


def truth(row, target, moves):
    return respond(UNIT.operation.iloc[[row]].assign(**moves))[target].iloc[0]


def test_following_the_advice_lowers_the_true_nox_within_the_limits(models):
    gains = []
    for row in ROWS:
        moves = advise(at(models["NOx"], row), Goal(0, "lower"), CONTROLS, []).moves
        for control in CONTROLS if moves else ():
            assert control.low <= moves[control.tag] <= control.high
            assert abs(moves[control.tag] - TABLE.values[control.tag][row]) <= control.step + 1e-9
        gains.append(truth(row, "NOx", {}) - truth(row, "NOx", moves))
    assert min(gains) >= 0 and np.mean(gains) > 15


def test_another_sensors_limit_holds_the_advice_back(models):
    other, drops = "Reheat temperature A", {False: [], True: []}
    for row in ROWS:
        before = truth(row, other, {})
        limit = Limit(at(models[other], row), 0, Range(tag=other, low=before - 1))
        for limited, found in drops.items():
            moves = advise(
                at(models["NOx"], row), Goal(0, "lower"), CONTROLS, [limit] * limited
            ).moves
            found.append(before - truth(row, other, moves))
    assert np.mean(drops[True]) < 1 < np.mean(drops[False]) / 2


def test_a_value_can_be_hit(models):
    wanted = truth(9000, "NOx", {}) - 20
    moves = advise(at(models["NOx"], 9000), Goal(0, "hit", wanted), CONTROLS, []).moves
    assert truth(9000, "NOx", moves) == pytest.approx(wanted, abs=6)


def test_a_gain_within_the_uncertainty_suggests_nothing(models):
    timid = [control.model_copy(update={"step": control.step / 100}) for control in CONTROLS]
    advice = advise(at(models["NOx"], 9000), Goal(0, "lower"), timid, [])
    assert advice.moves == {}
    assert "within the model's usual error" in advice.sentence


def test_a_what_if_gives_the_settled_change(models):
    moves = {"Flue gas O2": TABLE.values["Flue gas O2"][9000] + 0.5}
    [band], _ = at(models["NOx"], 9000).what_if(moves)
    expected = truth(9000, "NOx", moves) - truth(9000, "NOx", {})
    assert band.raw[1] - band.raw[0] == pytest.approx(expected, rel=0.25)
