"""The Clean page's controls: a study in, the study as edited out."""

from typing import Any

import streamlit as st

from engine.base.formatting import titled
from engine.base.language import _
from engine.base.options import build, options_of
from engine.data.split import Split
from engine.data.table import Table
from engine.data.tags import MOST_STATES, state_names
from engine.data.turnaround import readings
from engine.study.definition import Study
from engine.study.recipe import Range, Recipe
from pages.shared.actions import mark
from pages.shared.forms import ask, ask_independent, ask_number
from pages.shared.input_choice import choose_inputs

_OPTIONS = options_of(Recipe.model_fields)
_STRENGTHS = {"frozen": "frozen_rows", "spikes": "spike_threshold", "steady": "steady_threshold"}


def ask_study(study: Study, proposed: Study, table: Table, key: str, locked: bool) -> Study:
    """A setting that follows the proposal gets new widgets when that changes."""
    recipe = study.recipe
    changes: dict[str, Any] = {"cut_out": recipe.cut_out or bool(recipe.excluded)}

    def setting(name: str) -> Any:
        changes[name] = ask(_OPTIONS[name], key, getattr(recipe, name), disabled=locked)
        return changes[name]

    with st.expander(_("Split"), expanded=True, icon=":material/call_split:"):
        shares = ask(
            options_of(Split.model_fields)["shares"], key, study.split.shares, disabled=locked
        )
        independent = ask_independent(
            f"{key}-order", study.split.order == "shuffled", disabled=locked
        )
    with st.expander(_("Faults and outliers"), expanded=True, icon=":material/troubleshoot:"):
        if not independent:
            setting("real_measurements")
            setting("newest_level")
        for switch, strength in _STRENGTHS.items():
            if not independent and setting(switch):
                setting(strength)
        setting("sigma")
    with st.expander(_("Running condition"), icon=":material/power_settings_new:"):
        st.caption(
            _("Rows that fail it, such as starts and stops, are neither learned nor predicted.")
        )
        changes["running"] = _ask_ranges(
            _("Judged by"),
            table,
            readings(table),
            recipe.running,
            f"{key}-running-{mark(proposed.recipe.running)}",
            locked,
        )
    with st.expander(_("Gaps and resampling"), icon=":material/timeline:"):
        if independent:
            changes["mean_rows"] = 1
            st.caption(_("Independent samples are never held or averaged."))
        else:
            if setting("fill") != "drop":
                setting("fill_rows")
            setting("mean_rows")
        if changes.get("fill") != "drop":
            setting("stand_ins")
    with st.expander(_("Inputs"), icon=":material/input:"):
        candidates = [tag for tag in readings(table) if tag not in study.targets]
        label = _("Tags to predict from")
        inputs = choose_inputs(
            label, candidates, study.inputs, f"{key}-in-{mark(proposed.inputs)}", locked
        )
    horizon = 0
    if not independent:
        with st.expander(_("Forecast"), icon=":material/fast_forward:"):
            horizon = ask(
                options_of(Study.model_fields)["horizon"], key, study.horizon, disabled=locked
            )
    with st.expander(_("Engineering limits"), icon=":material/straighten:"):
        st.caption(_("A value outside its limits counts as missing, in shifts too."))
        numbers = [tag for tag in (*study.targets, *inputs) if table.is_number(tag)]
        limits = tuple(limit for limit in recipe.limits if limit.tag in numbers)
        changes["limits"] = _ask_ranges(
            _("Tags with limits"), table, numbers, limits, f"{key}-limits", locked
        )
    with st.expander(_("Physical bounds"), icon=":material/vertical_align_bottom:"):
        st.caption(_("No prediction or interval passes these. Measurements stay as they are."))
        changes["bounds"] = _ask_ranges(
            _("Targets with bounds"),
            table,
            [*study.targets],
            recipe.bounds,
            f"{key}-bounds-{mark(proposed.recipe.bounds)}",
            locked,
        )
    split = {"order": "shuffled" if independent else "time", "shares": shares}
    return study.model_copy(
        update={
            "inputs": inputs,
            "horizon": horizon,
            "recipe": build(Recipe, dict(recipe) | changes),
            "split": study.split.model_copy(update=split),
        }
    )


def _ask_ranges(
    label: str, table: Table, tags: list[str], ranges: tuple[Range, ...], key: str, locked: bool
) -> list[Range]:
    before, asked = {one.tag: one for one in ranges}, []
    hint = _("Choose tags")
    for tag in st.multiselect(
        label, tags, list(before), key=key, disabled=locked, placeholder=hint, select_all=False
    ):
        old, column = before.get(tag, Range(tag=tag)), table.values[tag]
        st.text(titled(tag, table.units.get(tag, "")))
        if not table.is_number(tag):
            states = state_names(column).value_counts().index[:MOST_STATES]
            chosen = st.multiselect(
                _("One of"),
                states,
                old.states or states,
                key=f"{key}-{tag}",
                disabled=locked,
                placeholder="",
            )
            if chosen:
                asked.append(Range(tag=tag, states=tuple(chosen)))
            continue
        with st.container(horizontal=True, wrap=False):
            low, high = (
                ask_number(
                    title,
                    f"{key}-{tag}-{side}",
                    end,
                    format="%g",
                    placeholder=f"{seen:.4g}",
                    disabled=locked,
                )
                for side, (title, end, seen) in enumerate(
                    ((_("At least"), old.low, column.min()), (_("At most"), old.high, column.max()))
                )
            )
        if (low, high) != (None, None):
            asked.append(Range(tag=tag, low=low, high=high))
    return asked
