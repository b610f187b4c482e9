import numpy as np
import pytest
from plants import plant, study

from engine.analysis.findings import diagnose
from engine.optimisers.curve import Point
from engine.study.preparation import prepare
from engine.training.fitting import Trace

PREPARED = prepare(plant(2000), study())
TRUTH, AIR = PREPARED.for_scoring.y, PREPARED.for_scoring.x[:, [1]]
NOISE = np.random.default_rng(0).normal(size=TRUTH.shape)


def titles(predicted, training_rmse=99.0, errors=()):
    trace = Trace(curve=tuple(Point("search", error) for error in errors), hidden=5)
    return [finding.title for finding in diagnose(PREPARED, predicted, 0, training_rmse, trace)]


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (titles(TRUTH + NOISE, 1.0, [1, 0.5, 0.5]), []),
        (titles(TRUTH + NOISE, 0.3), ["It may be overfitting"]),
        (titles(TRUTH.mean() + NOISE), ["The predictions are nearly flat"]),
        (titles(TRUTH + 0.01 * NOISE - 3), ["It reads low by 3.00 mg/m3"]),
        (titles(TRUTH + np.sin(np.arange(2000) / 8)[:, None]), ["The errors come in streaks"]),
        (titles(TRUTH + NOISE + (AIR - 4) ** 2 - 4 / 3), ["The errors follow “air”"]),
        (
            titles(TRUTH + NOISE, errors=[1, 0.7, 0.4]),
            ["The search was still improving when it stopped"],
        ),
    ],
)
def test_each_planted_fault_is_the_only_finding(found, expected):
    assert found == expected
