import pickle

import pytest

from engine.base.errors import InputError
from engine.base.schema import Frozen
from engine.optimisers.searches import SEARCHES
from engine.training.catalogue import METHODS, NETWORKS, configure, lookup, settings_of
from engine.training.methods.settings import flat_settings

NAMES = sorted({*METHODS, *(f"{search}-{network}" for search in SEARCHES for network in NETWORKS)})


def count_settings(part):
    return sum(
        count_settings(value)
        if isinstance(value, Frozen)
        else bool(type(part).model_fields[n].title)
        for n, value in part
    )


@pytest.mark.parametrize("name", NAMES)
def test_settings_are_described_distinct_and_show_the_true_defaults(name):
    method, settings = lookup(name).method, settings_of(name)
    assert len(settings) == count_settings(method)
    assert all(field.description for field in settings.values())
    assert configure(name, {key: field.default for key, field in settings.items()}) == method
    assert pickle.loads(pickle.dumps(method)) == method


def test_a_setting_reaches_its_part_and_leaves_the_catalogue_alone():
    changes = {"hidden": 3, "mode": "serial", "bias_limit": 2, "refiner": "bayesian"}
    settings = flat_settings(configure("degwo-bp", changes))
    assert {name: settings[name].default for name in changes} == changes
    assert settings_of("degwo-bp")["mode"].default == "fusion"
    assert settings_of("degwo-bp")["epochs"].default == 2000
    assert settings_of("bp")["epochs"].default == 1000


def test_names_ignore_letter_case():
    assert lookup("DEGWO-BP") is METHODS["degwo-bp"]
    assert lookup("IPSO-TS-elm").title == "IPSO-TS-ELM"


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("wolf-bp", {}, "no method called “wolf-bp”.*degwo-bp.*qbsa"),
        ("bp", {"population": 20}, "no setting “population”.*hidden"),
        ("bp", {"network": "wnn"}, "no setting “network”"),
        ("mean", {"hidden": 2}, "no settings"),
        ("bp", {"hidden": 0}, "“hidden” cannot be “0”.*whole number from 1 to 200"),
        ("de-bp", {"population": None}, "from 8 to 1,000"),
        ("de-bp", {"difference_scale": 0}, "above 0, up to 2"),
        ("de-bp", {"bias_limit": float("nan")}, "from 0.1 to 100"),
        ("de-bp", {"adaptive_rates": "maybe"}, "on or off"),
        ("bp", {"refiner": "adam"}, "one of: lm, bayesian"),
    ],
)
def test_refusals_say_what_is_allowed(name, settings, words):
    with pytest.raises(InputError, match=words):
        configure(name, settings)
