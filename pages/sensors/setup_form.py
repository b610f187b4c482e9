"""A sensor's alarm limits, controls and renamed tags."""

from typing import Any

import streamlit as st

from engine.analysis.setup import Control, Setup, usual_control
from engine.base.language import _
from engine.base.options import build
from engine.data.tags import Tag
from engine.study.recipe import Range
from pages.shared.editing import expect, widget_key
from pages.shared.text import errors_shown, plain
from pages.shared.visit import visitor
from stoker.sensors.versions import SensorRecord, save_setup
from stoker.web.lifespan import workspace


def show_setup(sensor: SensorRecord) -> None:
    model, setup = workspace().library.version(sensor.version.id), sensor.setup
    key = widget_key(slot := f"setup-{sensor.id}", setup)

    def ask_ends(tag: Tag, old: Range | Control) -> dict[str, Any]:
        labels = {"low": _("Lowest {tag}"), "high": _("Highest {tag}")}
        if isinstance(old, Control):
            labels["step"] = _("Largest move at a time")
        return {
            end: st.number_input(
                plain(label.format(tag=tag.label)),
                value=getattr(old, end),
                format="%g",
                placeholder=_("None"),
                key=f"{key}-{end}-{tag.name}",
            )
            for end, label in labels.items()
        }

    st.subheader(_("Alarm limits"))
    alarms, units = [], {}
    for tag in model.cleaner.targets:
        with st.container(horizontal=True):
            ends = ask_ends(tag, setup.alarm(tag.name))
            if not tag.unit:
                units[tag.name] = st.text_input(
                    _("Unit"), setup.units.get(tag.name, ""), key=f"{key}-unit-{tag.name}"
                )
        if any(end is not None for end in ends.values()):
            alarms.append(Range(tag=tag.name, **ends))

    st.subheader(_("Controls, for what-if and advice"))
    inputs, targets = model.cleaner.inputs, model.cleaner.targets
    tags = {tag.name: tag for tag in inputs if not tag.states and tag not in targets}
    before = {control.tag: control for control in setup.controls if control.tag in tags}
    controls = []
    for name in st.multiselect(
        _("Inputs that operators can move"),
        tags,
        list(before),
        key=f"{key}-controls",
        placeholder=_("Choose the inputs"),
        select_all=False,
    ):
        with st.container(horizontal=True):
            ends = ask_ends(tags[name], before.get(name) or usual_control(model, name))
        controls.append({"tag": name, **ends})

    aliases = {}
    if setup.aliases:
        st.subheader(_("Renamed tags"))
    for name, alias in setup.aliases.items():
        label = _("Read “{alias}” as “{tag}”").format(alias=alias, tag=name)
        if st.checkbox(plain(label), True, key=f"{key}-alias-{name}"):
            aliases[name] = alias

    if st.button(_("Save"), key=f"{key}-save", type="primary"):
        with errors_shown():
            checked = tuple(build(Control, control) for control in controls)
            edited = Setup(alarms=tuple(alarms), units=units, controls=checked, aliases=aliases)
            expect(slot, edited)
            save_setup(workspace(), visitor(), sensor, edited)
            st.success(_("Saved."))
