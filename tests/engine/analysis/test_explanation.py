import numpy as np
import pandas as pd
from plants import study, train

from engine.analysis.explanation import MOST_DRIVERS, Explanation
from engine.data.split import Part
from engine.data.table import Table
from engine.study.preparation import prepare


def test_the_drivers_among_very_many_tags_are_found_with_their_true_effects():
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(2000, 200))).add_prefix("tag ")
    slopes = pd.Series(np.linspace(10, 1, MOST_DRIVERS), rng.permutation(values.columns)[:15])
    table = Table(values.assign(nox=values[slopes.index] @ slopes))
    definition = study(inputs=tuple(values.columns))
    prepared, model = prepare(table, definition), train(table, definition).model
    rows = np.flatnonzero(prepared.rows(Part.TRAINING))
    found = Explanation(model, prepared.for_training, rows, 0).importance.head(MOST_DRIVERS)
    assert set(found.index) == set(slopes.index)
    np.testing.assert_allclose(found[slopes.index], np.sqrt(2) * slopes, rtol=0.2)
