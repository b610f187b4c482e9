from functools import partial
from pathlib import PurePath

import streamlit as st

from engine.base.language import _
from engine.data.table import Source
from pages.sensors.setup_form import show_setup
from pages.sensors.tabs import show_health, show_versions
from pages.shared.editing import edit
from pages.shared.links import next_step
from pages.shared.promotion import ask_promotion
from pages.shared.sensor_choice import choose_sensor, no_sensor_yet
from pages.shared.text import show_tabs
from pages.shared.uploads import file_key
from pages.shared.visit import visitor
from stoker.sensors.shift_log import save_shift_hours, start_hours
from stoker.sensors.versions import all_sensors, promote
from stoker.web.lifespan import workspace


def ask_hours(hours: list[int], key: str) -> list[int]:
    label, spell = _("Shifts start at"), "{:02}:00".format
    return sorted(
        st.multiselect(label, range(24), hours, spell, key=key, placeholder="", select_all=False)
    )


st.title(_("Sensors"))
sensors = all_sensors(workspace(), retired_too=True)
with st.container(horizontal=True, vertical_alignment="bottom"):
    sensor = choose_sensor(sensors) if sensors else None
    with st.popover(_("Import a model"), icon=":material/upload:"):
        if file := st.file_uploader(_("A .stoker file"), type="stoker", key=file_key("model")):
            source = Source(file.name, file.getvalue())
            ask_promotion(
                f"import {file.file_id}",
                PurePath(file.name).stem,
                partial(promote, workspace(), source, None),
            )
    with st.popover(_("Shift hours"), icon=":material/schedule:"):
        save = partial(save_shift_hours, workspace(), visitor())
        edit("hours", _("Shift hours"), start_hours(workspace()), ask_hours, save)
    if sensor:
        next_step(_("Predict a shift"), "predict")

if sensor is None:
    no_sensor_yet()
else:
    views = {
        _("Health"): show_health,
        _("Limits and controls"): show_setup,
        _("Versions"): show_versions,
    }
    show_tabs(views, sensor, first=int("setup" in st.query_params))
