import numpy as np

from benchmarks.claims.comparison import Comparison, Split, Variant, verdict
from engine.networks.sample import Rows


def test_verdicts_need_a_steady_difference():
    errors = np.arange(10.0)
    assert verdict(errors, errors + 0.1) == "better"
    assert verdict(errors, errors - 0.1) == "worse"
    assert verdict(errors, errors) == verdict(errors, errors[::-1]) == "level"


def test_the_table_compares_each_method_with_the_first():
    def line(seed):
        x = np.random.default_rng(seed).uniform(1, 2, (3, 20, 1))
        return Split(*(Rows(part, 3 * part) for part in x))

    variants = {"Linear": Variant("linear"), "Mean": Variant("mean")}
    *_, linear, mean = Comparison(seeds=6, jobs=1).table({"Line": line}, variants).splitlines()
    assert "1.0000 (1.0000)" in linear
    assert "| better |" in mean
