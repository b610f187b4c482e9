"""What to train, checked before any work starts."""

from collections.abc import Mapping

from engine.methods.catalogue import configure, settings_of
from engine.model import Setting
from engine.training import Plan
from stoker.options import build

DEFAULT_METHOD = "degwo-bp"
MEAN, LINEAR = BASELINES = (Plan(method="mean"), Plan(method="linear"))


def make_plan(
    method: str, settings: Mapping[str, Setting] | None = None, repeats: int = 1, seed: int = 0
) -> Plan:
    """Plans that would give the same run come out equal."""
    method, settings = method.strip().lower(), settings or {}
    configure(method, settings)
    if (plain := Plan(method=method)) in BASELINES and not settings:
        return plain
    defaults = settings_of(method)
    changed = {name: value for name, value in settings.items() if value != defaults[name].default}
    plan = {"method": method, "settings": dict(sorted(changed.items()))}
    return build(Plan, plan | {"repeats": repeats, "seed": seed})


def describe_settings(settings: Mapping[str, Setting]) -> str:
    words = {True: "on", False: "off"}
    return ", ".join(
        f"{name.replace('_', ' ')} {words[value] if isinstance(value, bool) else value}"
        for name, value in settings.items()
        if value is not None
    )
