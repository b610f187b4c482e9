"""What to train, checked before any work starts."""

from collections.abc import Mapping

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.options import build
from engine.model.model import Setting
from engine.study.definition import Study
from engine.training.catalogue import configure, settings_of
from engine.training.trial import Plan

AUTO = "auto"
MEAN, LINEAR, PERSISTENCE = BASELINES = tuple(
    Plan(method=name) for name in ("mean", "linear", "persistence")
)


def baselines_of(study: Study) -> tuple[Plan, ...]:
    return BASELINES if study.horizon else (MEAN, LINEAR)


def make_plan(
    method: str,
    settings: Mapping[str, Setting] | None = None,
    repeats: int = 1,
    seed: int = 0,
    refit: bool = False,
) -> Plan:
    """Plans that would give the same run come out equal."""
    method, settings = method.strip().lower(), settings or {}
    configure(method, settings)
    defaults = settings_of(method)
    changed = {name: value for name, value in settings.items() if value != defaults[name].default}
    asked = {"settings": dict(sorted(changed.items())), "repeats": repeats, "seed": seed}
    plan = build(Plan, {"method": method, "refit": refit, **asked})
    draws_nothing = Plan(method=method) in BASELINES
    return plan.model_copy(update={"repeats": 1, "seed": 0}) if draws_nothing else plan


def check_fits(plan: Plan, study: Study) -> None:
    if plan.method == PERSISTENCE.method and not study.horizon:
        raise InputError(_("Persistence is for forecasts. Give a horizon, or another method."))
