"""A study from command-line options: Stoker's proposal, with what the user changed."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import pandas as pd

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.options import build, options_of
from engine.data.split import Split
from engine.data.table import Table
from engine.data.tags import state_names
from engine.study.definition import Delay, Study, require_tag
from engine.study.proposal import propose, suggest_split
from engine.study.recipe import Range, Recipe
from stoker.commands.arguments import add_options, given
from stoker.commands.output import remarks

_MOST_REMARKS = 10


def add_study_arguments(parser: ArgumentParser) -> None:
    def add_list(name: str, metavar: str, text: str, required: bool = False) -> None:
        parser.add_argument(
            name, action="append", default=[], metavar=metavar, help=text, required=required
        )

    add_list("--target", "TAG", _("What to predict; repeat it for several."), required=True)
    add_list("--exclude", "TAG", _("Do not use this tag as an input."))
    add_list("--include", "TAG", _("Use this tag although Stoker would leave it out."))
    add_list("--limit", "TAG=LOW:HIGH", _("Other values are faults. Either end may be blank."))
    add_list(
        "--running",
        "TAG=LOW:HIGH",
        _("Use only rows in this range, or with TAG=STATE:STATE these states. “always” for all."),
    )
    parser.add_argument(
        "--order",
        choices=("time", "shuffled"),
        default="time",
        help=_("Say shuffled only if the rows are independent samples."),
    )
    add_list("--delay", "TAG=DEAD:RESPONSE", _("Set an input's dead and response times, in rows."))
    add_options(
        parser, _("split and forecast"), options_of(Split.model_fields | Study.model_fields)
    )
    add_options(parser, _("cleaning (default: as proposed)"), options_of(Recipe.model_fields))


def define_study(table: Table, arguments: Namespace) -> Study:
    targets, excluded, included = (
        tuple(dict.fromkeys(require_tag(table, name) for name in names))
        for names in (arguments.target, arguments.exclude, arguments.include)
    )
    choices = given(arguments, options_of(Split.model_fields)) | {"order": arguments.order}
    split = build(Split, dict(suggest_split(table)) | choices)
    # Excluded tags go first: one that a shift will not have must not become its running condition.
    unwanted = [tag for tag in excluded if tag not in targets]
    proposal = propose(replace(table, values=table.values.drop(columns=unwanted)), targets, split)
    for tag, reason in proposal.left_out.items():
        if tag not in included:
            remarks.print(_("Left out “{tag}”: {reason}").format(tag=tag, reason=reason))
    for tag, remark in list(proposal.remarks.items())[:_MOST_REMARKS]:
        remarks.print(f"“{tag}”: {remark}")

    changes = given(arguments, options_of(Recipe.model_fields))
    changes["limits"] = [_parse_range(table, text) for text in arguments.limit]
    if worded := [limit.tag for limit in changes["limits"] if limit.states]:
        raise InputError(
            _("“{tag}” holds text, so it has no limits. Choose its states with --running.").format(
                tag=worded[0]
            )
        )
    if arguments.running:
        conditions = [text for text in arguments.running if text != "always"]
        changes["running"] = [_parse_range(table, text) for text in conditions]
    recipe = build(Recipe, dict(proposal.study.recipe) | changes)
    remarks.print(*recipe.sentences(split.order == "shuffled"))
    inputs = tuple(dict.fromkeys(proposal.study.inputs + included))
    delays = [_parse_delay(table, text) for text in arguments.delay]
    for delay in delays:
        if delay.tag not in inputs or not table.is_number(delay.tag):
            raise InputError(
                _("“{tag}” is not a numeric input, so it has no delay.").format(tag=delay.tag)
            )
    study = {
        "targets": targets,
        "inputs": inputs,
        "recipe": recipe,
        "split": split,
        "delays": delays,
    }
    return build(Study, study | given(arguments, options_of(Study.model_fields)))


def _parse_delay(table: Table, text: str) -> Delay:
    name, _equals, times = text.rpartition("=")
    dead_time, _colon, response_time = times.partition(":")
    if not name:
        raise InputError(_("Write “{text}” as TAG=DEAD:RESPONSE, as in O2=3:5").format(text=text))
    times_given = {"dead_time": dead_time or 0, "response_time": response_time or 0}
    return build(Delay, {"tag": require_tag(table, name), **times_given})


def _parse_range(table: Table, text: str) -> Range:
    name, _equals, allowed = text.rpartition("=")
    ends = allowed.split(":")
    tag = require_tag(table, name) if name else None
    if tag and not table.is_number(tag):
        return Range(tag=tag, states=tuple(state_names(pd.Series(ends))))
    if not tag or len(ends) != 2:
        raise InputError(_("Write “{text}” as TAG=LOW:HIGH, as in Load=180:").format(text=text))
    return build(Range, {"tag": tag, "low": ends[0] or None, "high": ends[1] or None})
