"""A sensor's alarm limits, controls and renamed tags."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.analysis.setup import Control, Setup, usual_control
from engine.base.language import _
from engine.data.tags import Tag
from engine.model.model import Model
from engine.study.recipe import Range
from pages.shared.editing import edit
from pages.shared.forms import ask_number
from pages.shared.text import plain
from pages.shared.visit import visitor
from stoker.sensors.versions import SensorRecord, save_setup
from stoker.web.lifespan import workspace


def show_setup(sensor: SensorRecord) -> None:
    def save(seen: Setup, typed: Setup) -> None:
        save_setup(workspace(), visitor(), replace(sensor, setup=seen), typed)

    ask = partial(_ask_setup, workspace().library.version(sensor.version.id), sensor.setup.aliases)
    title = " · ".join((_("Limits and controls"), sensor.name))
    edit(f"setup {sensor.id}", title, sensor.setup, ask, save)


def _ask_setup(model: Model, renamed: Mapping[str, str], setup: Setup, key: str) -> Setup:
    """As it is typed: it is checked when it is saved."""

    def ask_ends(tag: Tag, old: Range | Control) -> dict[str, Any]:
        labels = {"low": _("Lowest {tag}"), "high": _("Highest {tag}")}
        if isinstance(old, Control):
            labels["step"] = _("Largest move at a time")
        return {
            end: ask_number(
                plain(label.format(tag=tag.label)),
                f"{key}-{end}-{tag.name}",
                getattr(old, end),
                format="%g",
                placeholder=_("None"),
            )
            for end, label in labels.items()
        }

    st.subheader(_("Alarm limits"))
    alarms, units = [], dict(setup.units)
    for tag in model.cleaner.targets:
        with st.container(horizontal=True):
            ends = ask_ends(tag, setup.alarm(tag.name))
            if not tag.unit:
                units[tag.name] = st.text_input(
                    _("Unit"), units.get(tag.name, ""), key=f"{key}-unit-{tag.name}"
                )
        if any(end is not None for end in ends.values()):
            alarms.append(Range(tag=tag.name, **ends))

    st.subheader(_("Controls, for what-if and advice"))
    inputs, targets = model.cleaner.inputs, model.cleaner.targets
    tags = {tag.name: tag for tag in inputs if not tag.states and tag not in targets}
    before = {control.tag: control for control in setup.controls if control.tag in tags}
    chosen = st.multiselect(
        _("Inputs that operators can move"),
        tags,
        list(before),
        key=f"{key}-controls",
        placeholder=_("Choose the inputs"),
        select_all=False,
    )
    # The controls of other versions stay, for a rollback.
    controls = {one.tag: one for one in setup.controls if one.tag in chosen or one.tag not in tags}
    for name in chosen:
        with st.container(horizontal=True):
            ends = ask_ends(tags[name], before.get(name) or usual_control(model, name))
        controls[name] = Control.model_construct(tag=name, **ends)

    aliases = {}
    if renamed:
        st.subheader(_("Renamed tags"))
    for name, alias in renamed.items():
        label = _("Read “{alias}” as “{tag}”").format(alias=alias, tag=name)
        if st.checkbox(plain(label), name in setup.aliases, key=f"{key}-alias-{name}"):
            aliases[name] = alias

    units = {name: unit for name, unit in units.items() if unit or name in setup.units}
    return Setup(
        alarms=tuple(alarms), units=units, controls=tuple(controls.values()), aliases=aliases
    )
