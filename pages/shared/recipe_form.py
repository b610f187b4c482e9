"""The Clean page's controls: a study in, the study as edited out."""

from typing import Any

import pandas as pd
import streamlit as st

from engine.cleaning.recipe import Range, Recipe
from engine.language import _
from engine.options import build, options_of
from engine.split import Split
from engine.study import Study
from engine.table import Table
from engine.tags import MOST_STATES, state_names
from pages.shared.forms import ask
from store.studies import StudyRecord

_OPTIONS = options_of(Recipe.model_fields)
_STRENGTHS = {"frozen": "frozen_rows", "spikes": "spike_threshold", "steady": "steady_threshold"}


def ask_independent(key: str, value: bool = False, disabled: bool = False) -> bool:
    return st.toggle(
        _("Rows are independent samples"),
        value,
        key=key,
        disabled=disabled,
        help=_(
            "Turn this on only if the order of the rows means nothing; they are then shuffled. "
            "Shuffling a history lets a model peek at its test period, and flatters it."
        ),
    )


def ask_study(record: StudyRecord, table: Table) -> Study:
    study, recipe, locked = record.study, record.study.recipe, record.frozen
    key, changes = f"study-{record.id}", dict[str, Any]()

    def setting(name: str) -> Any:
        changes[name] = ask(_OPTIONS[name], key, getattr(recipe, name), locked)
        return changes[name]

    with st.expander(_("Split"), expanded=True, icon=":material/call_split:"):
        shares = ask(options_of(Split.model_fields)["shares"], key, study.split.shares, locked)
        independent = ask_independent(f"{key}-order", study.split.order == "shuffled", locked)
    with st.expander(_("Faults and outliers"), expanded=True, icon=":material/troubleshoot:"):
        for switch, strength in _STRENGTHS.items():
            if not independent and setting(switch):
                setting(strength)
        setting("sigma")
    with st.expander(_("Running condition"), icon=":material/power_settings_new:"):
        changes["running"] = _ask_running(table, recipe.running, key, locked)
    with st.expander(_("Gaps and resampling"), icon=":material/timeline:"):
        if independent:
            changes["mean_rows"] = 1
            st.caption(_("Independent samples are never filled or averaged."))
        else:
            if setting("fill") != "drop":
                setting("fill_rows")
            setting("mean_rows")
    with st.expander(_("Inputs"), icon=":material/input:"):
        candidates = [tag for tag in table.tags if tag not in study.targets]
        inputs = st.multiselect(
            _("Tags to predict from"), candidates, study.inputs, key=f"{key}-in", disabled=locked
        )
    horizon = 0
    if not independent:
        with st.expander(_("Forecast"), icon=":material/fast_forward:"):
            horizon = ask(options_of(Study.model_fields)["horizon"], key, study.horizon, locked)
    with st.expander(_("Engineering limits"), icon=":material/straighten:"):
        changes["limits"] = _ask_limits(table, recipe.limits, key, locked)
    return Study(
        targets=study.targets,
        inputs=tuple(inputs),
        delays=study.delays,
        horizon=horizon,
        recipe=build(Recipe, dict(recipe) | changes),
        split=Split(order="shuffled" if independent else "time", shares=shares),
    )


def _ask_running(table: Table, running: tuple[Range, ...], key: str, locked: bool) -> list[Range]:
    st.caption(_("Rows that fail it, such as starts and stops, are neither learned nor predicted."))
    before = {condition.tag: condition for condition in running}
    tags = st.multiselect(
        _("Judged by"), table.tags, list(before), key=f"{key}-running", disabled=locked
    )
    conditions = []
    for tag in tags:
        old = before.get(tag, Range(tag=tag))
        st.text(f"{tag} {table.units.get(tag, '')}")
        common: dict[str, Any] = {"key": f"{key}-running-{tag}", "disabled": locked}
        if table.is_number(tag):
            low = st.number_input(_("At least"), value=old.low, format="%g", **common)
            conditions.append(Range(tag=tag, low=low, high=old.high))
        else:
            states = state_names(table.values[tag]).value_counts().index[:MOST_STATES]
            chosen = st.multiselect(_("One of"), states, old.states or states, **common)
            conditions.append(Range(tag=tag, states=tuple(chosen)))
    return conditions


def _ask_limits(table: Table, limits: tuple[Range, ...], key: str, locked: bool) -> list[Range]:
    st.caption(_("A value outside its limits counts as missing, in shifts too."))
    # The editor keeps its edits only while it is given the same table.
    if f"{key}-limits" not in st.session_state:
        tags = [tag for tag in table.tags if table.is_number(tag)]
        given = pd.DataFrame([dict(limit) for limit in limits], columns=["tag", "low", "high"])
        st.session_state[f"{key}-start"] = given.set_index("tag").reindex(tags).astype(float)
    edited = st.data_editor(
        st.session_state[f"{key}-start"],
        key=f"{key}-limits",
        disabled=locked or ["_index"],
        placeholder="",
        column_config={"_index": _("Tag"), "low": _("Low"), "high": _("High")},
    )
    return [
        build(Range, {"tag": tag, **ends.dropna()})
        for tag, ends in edited.dropna(how="all").iterrows()
    ]
