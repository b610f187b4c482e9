"""A sensor at a glance: its latest shift, its health and what to do."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.analysis.figures import Answer
from engine.analysis.health import Health
from engine.base.formatting import quantity
from engine.base.language import _
from engine.study.recipe import Range
from pages.shared.charts import add_line, show, thinned, time_figure, with_alarm
from pages.shared.links import go_to, may_open
from pages.shared.sensor_choice import show_health_badge
from pages.shared.text import errors_shown, plain
from stoker.reports import palette
from stoker.reports.shift_summaries import concerns, latest_row
from stoker.sensors.health import what_to_do, worst
from stoker.sensors.shift_log import past_shifts
from stoker.sensors.shifts import stored_answer
from stoker.sensors.versions import SensorRecord
from stoker.web.lifespan import workspace


def show_sensor_card(sensor: SensorRecord, healths: list[Health]) -> None:
    shifts = past_shifts(workspace(), sensor)
    health, worries = worst(healths), []
    card = st.card(plain(sensor.name), caption=plain(shifts[0].name) if shifts else None)
    with card.header_extras:
        show_health_badge(health)
    with card:
        if shifts:
            with errors_shown():
                _show_latest(answer := stored_answer(workspace(), sensor, shifts[0]), healths)
                worries = concerns(answer)
        for worry in worries:
            st.warning(plain(worry))
        advice = what_to_do(health)
        if worries and health and not (health.state.alarming or health.doubtful):
            advice = _("Look into the latest shift.")
        st.write(f"{plain(health.evidence if health else '')} **{plain(advice)}**")
        with st.container(horizontal=True):
            if st.button(_("Shifts"), key=f"shifts-{sensor.id}", size="small"):
                go_to("shifts", sensor=sensor.id)
            label = _("Evidence and retraining")
            if may_open("sensors") and st.button(label, key=f"health-{sensor.id}", size="small"):
                go_to("sensors", sensor=sensor.id)


def _show_latest(answer: Answer, healths: list[Health]) -> None:
    row, remark = latest_row(answer.prediction)
    for target, estimate in enumerate(answer.prediction.estimates):
        course, tag = answer.prediction.course(estimate), estimate.tag
        error = healths[target].recent_rmse if healths else None
        with st.container(horizontal=True):
            latest = (
                "–" if np.isnan(value := estimate.predicted[row]) else quantity(value, tag.unit, 4)
            )
            st.metric(plain(_("Latest {tag}").format(tag=tag.name)), plain(latest))
            st.metric(_("Recent error"), plain(quantity(error, tag.unit)) if error else "–")
        st.caption(plain(remark))
        show(glance_chart(course, answer.setup.alarm(tag.name)), key=f"{answer.name}-{target}")


def glance_chart(rows: pd.DataFrame, alarm: Range) -> go.Figure:
    chart = time_figure(rows.index, "", 150).update_layout(margin={"l": 0, "t": 6, "b": 0})
    add_line(chart, thinned(rows["predicted"], 400), "", palette.PREDICTED, 2)
    return with_alarm(chart, alarm)
