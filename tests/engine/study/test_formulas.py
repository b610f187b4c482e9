import numpy as np
import pandas as pd
import pytest
from plants import lagged

from engine.data.split import Split
from engine.data.table import Table
from engine.study.formulas import find_formula
from engine.study.proposal import propose
from stoker import SoftSensor

NOISE = np.random.default_rng(0).normal(size=(40, 2000))
LOAD = 450 + 120 * np.sin(np.arange(2000) / 70)
DRIFTS = [10 * lagged(np.r_[0, one[1:]], 0, 50) for one in NOISE[:3]]
TAGS = pd.DataFrame(
    {
        "mw": LOAD + NOISE[3],
        "coal": 0.4 * LOAD + 3 * DRIFTS[0] + NOISE[4],
        "o2": 4 + 0.5 * DRIFTS[1] + 0.05 * NOISE[5],
        "ambient": 5 * DRIFTS[2] + 0.1 * NOISE[6],
        **{f"follower {n}": n * LOAD + n * NOISE[n] for n in range(10, 40)},
    }
)
HEAT_RATE = (20_000 * TAGS["coal"] / TAGS["mw"]).round().rename("heat rate")
FORMULAS = {
    ("mw", "coal"): HEAT_RATE.mask(TAGS.index % 40 == 0, 0),
    ("coal", "o2"): TAGS["coal"] * 15 / (21 - TAGS["o2"]),
    ("mw", "coal", "ambient"): TAGS["mw"] - 2 * TAGS["coal"] + TAGS["ambient"],
}


@pytest.mark.parametrize("tags", FORMULAS)
def test_a_formula_is_traced_to_its_tags_despite_rounding(tags):
    assert find_formula(TAGS.round(2), FORMULAS[tags]).tags == tags


@pytest.mark.parametrize("target", [HEAT_RATE + 8 * NOISE[7], 3 * LOAD + NOISE[7], LOAD.round()])
def test_a_measured_target_is_no_formula_however_well_it_is_predicted(target):
    assert find_formula(TAGS.round(2), pd.Series(target)) is None


def test_the_engineer_is_told_while_all_its_tags_are_inputs():
    proposal = propose(Table(TAGS.join(HEAT_RATE)), ("heat rate",), Split())
    [formula] = proposal.relearned(proposal.study)
    assert "formula of “mw”, “coal”" in formula.advice
    for change in ({"inputs": ("mw", "o2")}, {"horizon": 5}):
        assert proposal.relearned(proposal.study.model_copy(update=change)) == []
    remarks = SoftSensor(method="linear").fit(TAGS, HEAT_RATE).remarks_
    assert f"{formula.title}: {formula.advice}" in remarks
