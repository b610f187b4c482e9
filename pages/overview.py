import streamlit as st

from engine.formatting import quantity
from engine.language import _
from pages.shared.charts.shift import glance_chart
from pages.shared.charts.style import show
from pages.shared.links import go_to, next_step
from pages.shared.sensor_choice import sensors_in_service, show_health_badge
from pages.shared.text import plain
from stoker.server import workspace
from stoker.service.health import health_of, what_to_do, worst
from stoker.service.shifts import stored_answer
from store.shifts import list_shifts

with st.container(horizontal=True, vertical_alignment="center"):
    st.title(_("Overview"), width="stretch")
    next_step(_("Predict a shift"), "predict")
sensors = sensors_in_service()

with st.grid(2, min_column_width=380):
    for sensor in sensors:
        healths, shifts = (
            health_of(workspace(), sensor),
            list_shifts(workspace().database, sensor.id),
        )
        health, card = (
            worst(healths),
            st.card(plain(sensor.name), caption=plain(shifts[0].name) if shifts else None),
        )
        with card.header_extras:
            show_health_badge(health)
        with card:
            prediction = (
                stored_answer(workspace(), sensor, shifts[0]).prediction if shifts else None
            )
            for number, estimate in enumerate(prediction.estimates if prediction else ()):
                assert prediction
                course, tag = prediction.course(estimate), estimate.tag
                values, error = (
                    course["predicted"].dropna(),
                    healths and healths[number].recent_rmse,
                )
                with st.container(horizontal=True):
                    latest = quantity(values.iloc[-1], tag.unit, 4) if len(values) else "–"
                    st.metric(plain(_("Latest {tag}").format(tag=tag.name)), plain(latest))
                    st.metric(_("Recent error"), plain(quantity(error, tag.unit)) if error else "–")
                chart = glance_chart(course, sensor.setup.alarm(tag.name))
                show(chart, key=f"glance-{sensor.id}-{number}")
            st.write(f"{plain(health.evidence if health else '')} **{plain(what_to_do(health))}**")
            with st.container(horizontal=True):
                if st.button(_("Shifts"), key=f"shifts-{sensor.id}", size="small"):
                    go_to("shifts", sensor=sensor.id)
                if st.button(_("Evidence and retraining"), key=f"health-{sensor.id}", size="small"):
                    go_to("sensors", sensor=sensor.id)
