import streamlit as st

from engine.base.language import _
from pages.overview.sensor_card import show_sensor_card
from pages.shared.links import next_step
from pages.shared.sensor_choice import sensors_in_service
from stoker.sensors.health import health_of, severity, worst
from stoker.web.lifespan import workspace

with st.container(horizontal=True, vertical_alignment="center"):
    st.title(_("Overview"), width="stretch")
    next_step(_("Predict a shift"), "predict")
judged = [(sensor, health_of(workspace(), sensor)) for sensor in sensors_in_service()]
with st.grid(2, min_column_width=380):
    for sensor, healths in sorted(judged, key=lambda one: severity(worst(one[1])), reverse=True):
        show_sensor_card(sensor, healths)
