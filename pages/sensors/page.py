from functools import partial
from pathlib import PurePath

import streamlit as st

from engine.base.language import _
from engine.data.table import Source
from pages.sensors.setup_form import show_setup
from pages.sensors.tabs import show_health, show_versions
from pages.shared.editing import expect, widget_key
from pages.shared.links import next_step
from pages.shared.promotion import ask_promotion
from pages.shared.sensor_choice import choose_sensor, no_sensor_yet
from pages.shared.text import show_tabs
from pages.shared.visit import visitor
from stoker.sensors.shift_log import save_shift_hours, start_hours
from stoker.sensors.versions import all_sensors, promote
from stoker.web.lifespan import workspace

st.title(_("Sensors"))
sensors = all_sensors(workspace(), retired_too=True)
with st.container(horizontal=True, vertical_alignment="bottom"):
    sensor = choose_sensor(sensors) if sensors else None
    with st.popover(_("Import a model"), icon=":material/upload:"):
        if file := st.file_uploader(_("A .stoker file"), type="stoker"):
            source = Source(file.name, file.getvalue())
            ask_promotion(
                "import", PurePath(file.name).stem, partial(promote, workspace(), source, None)
            )
    with st.popover(_("Shift hours"), icon=":material/schedule:"):
        before = start_hours(workspace())
        key = widget_key("hours", before)
        hours = st.multiselect(
            _("Shifts start at"), range(24), before, "{:02}:00".format, key=key, select_all=False
        )
        if hours and sorted(hours) != before:
            expect("hours", sorted(hours))
            save_shift_hours(workspace(), visitor(), hours)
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
