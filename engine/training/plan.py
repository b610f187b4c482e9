"""What to train, checked before any work starts."""

from collections.abc import Mapping

from pydantic import Field

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.options import build
from engine.base.schema import Frozen
from engine.model.model import Setting
from engine.study.definition import Study
from engine.training.catalogue import configure, lookup, settings_of

MOST_REPEATS = 100
AUTO = "auto"
MEAN, LINEAR, PERSISTENCE = BASELINES = ("mean", "linear", "persistence")


class Plan(Frozen):
    method: str
    settings: dict[str, Setting] = Field(default_factory=dict)
    """Only those that differ from the method's defaults."""
    repeats: int = Field(1, ge=1, le=MOST_REPEATS)
    seed: int = Field(0, ge=0, le=1_000_000_000)
    refit: bool = True
    """Score as usual, but keep a model that has also learned from the test rows."""

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats)

    @property
    def fits(self) -> int:
        return self.repeats + self.refit

    @property
    def is_baseline(self) -> bool:
        return self.method in BASELINES and not self.settings

    @property
    def title(self) -> str:
        title = _(lookup(self.method).title)
        if self.method == LINEAR and self.settings.get("dynamics"):  # Not to pass for the baseline.
            title = _("Linear with delays")
        return title if self.refit else _("{method}, not refitted").format(method=title)


def baselines_of(study: Study) -> list[Plan]:
    return [Plan(method=name) for name in (BASELINES if study.horizon else (MEAN, LINEAR))]


def make_plan(
    method: str,
    settings: Mapping[str, Setting] | None = None,
    repeats: int = 1,
    seed: int = 0,
    refit: bool = True,
) -> Plan:
    """Plans that would give the same run come out equal."""
    method, settings = method.strip().lower(), settings or {}
    configure(method, settings)
    defaults = settings_of(method)
    changed = {name: value for name, value in settings.items() if value != defaults[name].default}
    asked = {"settings": dict(sorted(changed.items())), "repeats": repeats, "seed": seed}
    plan = build(Plan, {"method": method, "refit": refit, **asked})
    draws_nothing = method in BASELINES
    return plan.model_copy(update={"repeats": 1, "seed": 0}) if draws_nothing else plan


def check_fits(plan: Plan, study: Study) -> None:
    if plan.method == PERSISTENCE and not study.horizon:
        raise InputError(_("Persistence is for forecasts. Give a horizon, or another method."))
