"""A study and a plan from the options of `stoker train`, which `SoftSensor` takes too."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from engine.base.errors import InputError
from engine.base.formatting import duration
from engine.base.language import _
from engine.base.options import Option, build, flag, given, options_of, seconds_in
from engine.data.split import Split
from engine.data.table import Table
from engine.data.tags import state_names
from engine.optimisers.searches import SEARCHES
from engine.study.cleaner import Cleaner
from engine.study.definition import Delay, Study, require_tag
from engine.study.proposal import propose, suggest_split
from engine.study.recipe import Range, Recipe
from engine.training.catalogue import METHODS, configure, settings_of
from engine.training.plan import AUTO, Plan, make_plan

Options = Mapping[str, Any]
Remark = Callable[[str], None]
ByTag = Mapping[str, Any] | Sequence[str]
"""{"O2": (0, 21)}, or as on the command line ["O2=0:21"]."""

SPLIT, STUDY, RECIPE = (options_of(record.model_fields) for record in (Split, Study, Recipe))
_PAIRINGS = (*METHODS, *(f"{search}-bp" for search in SEARCHES))
_MOST_REMARKS = 10


@cache
def method_options() -> dict[str, Option]:
    return {
        name: one for method in _PAIRINGS for name, one in options_of(settings_of(method)).items()
    }


def define_plan(options: Options, remark: Remark) -> Plan:
    """Settings of other methods are checked and passed over, so one script can run any method."""
    method, settings = options["method"], given(options, method_options())
    for name in [name for name in settings if name not in settings_of(method)]:
        owner = next(other for other in _PAIRINGS if name in settings_of(other))
        configure(owner, {name: settings.pop(name)})
        remark(
            _("{option} is ignored: it is for methods such as “{owner}”, not for “{name}”.").format(
                option=flag(name), owner=owner, name=method
            )
        )
    plan = make_plan(method, settings, options["repeats"], options["seed"], options["refit"])
    if options["delay"] and plan.method != AUTO and not plan.settings.get("dynamics"):
        remark(_("--delay has no effect on this method without --dynamics."))
    return plan


def define_study(table: Table, options: Options, remark: Remark) -> Study:
    """Stoker's proposal, with what the user changed."""
    targets, excluded, included = (
        tuple(dict.fromkeys(require_tag(table, str(name)) for name in _listed(options[kind])))
        for kind in ("target", "exclude", "include")
    )
    lab_delay = seconds_in(options["lab_delay"])
    choices = given(options, SPLIT) | {"order": options["order"]}
    split = build(Split, dict(suggest_split(table)) | choices)
    # Excluded tags go first: one that a shift will not have must not become its running condition.
    unwanted = [tag for tag in excluded if tag not in targets]
    proposal = propose(replace(table, values=table.values.drop(columns=unwanted)), targets, split)
    for tag, reason in proposal.left_out.items():
        if tag not in included:
            remark(_("Left out “{tag}”: {reason}").format(tag=tag, reason=reason))
    for tag, text in list(proposal.remarks.items())[:_MOST_REMARKS]:
        remark(f"“{tag}”: {text}")

    changes = given(options, RECIPE) | {"limits": list(_ranges(table, options["limit"]))}
    if worded := [limit.tag for limit in changes["limits"] if limit.states]:
        raise InputError(
            _("“{tag}” holds text, so it has no limits. Choose its states with --running.").format(
                tag=worded[0]
            )
        )
    changes["bounds"] = _bounds(table, options["bound"], proposal.study)
    if options["running"]:
        changes["running"] = list(_ranges(table, options["running"], besides="always"))
    recipe = build(Recipe, dict(proposal.study.recipe) | changes)
    remark(" ".join(recipe.sentences(split.order == "shuffled")))
    inputs = tuple(dict.fromkeys(proposal.study.inputs + included))
    study = {"targets": targets, "inputs": inputs, "recipe": recipe, "split": split}
    study |= {"lab_delay": lab_delay}
    delays = list(_delays(table, options["delay"], inputs))
    defined = build(Study, study | {"delays": delays} | given(options, STUDY))
    for formula in proposal.relearned(defined):
        remark(f"{formula.title}: {formula.advice}")
    return defined


def lab_delay_remarks(cleaner: Cleaner) -> Iterator[str]:
    message = _("A value of “{tag}” without a result time counts as known after {delay}.")
    for tag, seconds in zip(cleaner.targets, cleaner.lab_delays, strict=False):
        if seconds and not cleaner.independent:
            yield message.format(tag=tag.name, delay=duration(seconds))


def _listed(items: Any) -> list[Any]:
    return [] if items is None else list(items) if is_list_like(items) else [items]


def _by_tag(items: ByTag) -> Iterator[tuple[str, str, list[Any]]]:
    """Each item as the user wrote it, its tag, and its values."""
    if isinstance(items, Mapping):
        yield from ((f"{tag}={values}", tag, _listed(values)) for tag, values in items.items())
        return
    for text in _listed(items):
        tag, _equals, values = text.rpartition("=")
        yield text, tag, [value or None for value in values.split(":")]


def _ranges(table: Table, items: ByTag, besides: str = "") -> Iterator[Range]:
    for text, name, ends in _by_tag(items):
        tag = require_tag(table, name) if name else None
        if tag and not table.is_number(tag):
            yield Range(tag=tag, states=tuple(state_names(pd.Series(ends)).dropna()))
        elif tag and len(ends) == 2:
            yield build(Range, {"tag": tag, "low": ends[0], "high": ends[1]})
        elif not besides or text != besides:
            raise InputError(_("Write “{text}” as TAG=LOW:HIGH, as in Load=180:").format(text=text))


def _bounds(table: Table, items: ByTag, proposed: Study) -> list[Range]:
    """The user's replace those proposed for the same target. One with no ends removes it."""
    bounds = {one.tag: one for one in (*proposed.recipe.bounds, *_ranges(table, items))}
    if others := [tag for tag in bounds if tag not in proposed.targets]:
        message = _("“{tag}” is not a target, so it has no bounds. Give it limits with --limit.")
        raise InputError(message.format(tag=others[0]))
    return [one for one in bounds.values() if one.low is not None or one.high is not None]


def _delays(table: Table, items: ByTag, inputs: Sequence[str]) -> Iterator[Delay]:
    for text, name, times in _by_tag(items):
        if not name or len(times) > 2:
            message = _("Write “{text}” as TAG=DEAD:RESPONSE, as in O2=3:5")
            raise InputError(message.format(text=text))
        if (tag := require_tag(table, name)) not in inputs or not table.is_number(tag):
            raise InputError(
                _("“{tag}” is not a numeric input, so it has no delay.").format(tag=tag)
            )
        named = zip(("dead_time", "response_time"), times, strict=False)
        yield build(Delay, {"tag": tag} | {name: time or 0 for name, time in named})
