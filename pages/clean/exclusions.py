"""Leaving periods out by dragging across a chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from engine.base.formatting import moment
from engine.base.language import _
from engine.study.recipe import Period
from pages.clean.saving import revise
from pages.shared.charts import show
from stoker.studies.history import period_between
from stoker.studies.records import StudyRecord
from stoker.studies.review import along


def show_with_exclusions(chart: go.Figure, record: StudyRecord, timed: bool) -> None:
    if record.frozen:
        show(chart)
        return
    excluded = record.study.recipe.excluded

    def save(periods: tuple[Period, ...]) -> None:
        recipe = record.study.recipe.model_copy(update={"excluded": periods})
        revise(record, recipe=recipe)

    def spell(period: Period) -> dict[str, str]:
        start, end = map(moment, along(np.array([period.start, period.end]), timed))
        return {"start": start, "end": end}

    chart.update_layout(dragmode="select")
    event = show(chart, on_select="rerun", selection_mode="box", key=f"drag-{record.id}-{excluded}")
    if boxes := event.selection.box:
        dragged = period_between(boxes[0]["x"], timed)
        label = _("Exclude {start} to {end}").format(**spell(dragged))
        if st.button(label, icon=":material/block:"):
            save((*excluded, dragged))
    else:
        st.caption(
            _("To exclude a period, such as a test or a known fault, drag across the chart.")
        )
    with st.container(horizontal=True):
        for number, period in enumerate(excluded):
            label = _("Restore {start} to {end}").format(**spell(period))
            if st.button(label, key=f"restore-{number}", icon=":material/undo:", size="small"):
                save(excluded[:number] + excluded[number + 1 :])
