"""The instruments to check after a shift."""

import streamlit as st

from engine.base.language import _
from engine.model.result import Prediction
from pages.shared.charts import add_dots, add_line, show, time_figure
from pages.shared.text import show_table
from stoker.reports import palette
from stoker.reports.instruments import MOST_DRAWN, instruments_table, instruments_to_check


def show_instruments(prediction: Prediction, key: str) -> None:
    if not (instruments := instruments_to_check(prediction)):
        return
    st.markdown("**{}**".format(_("Instruments to check")))
    show_table(instruments_table(instruments), most_pixels=250)
    drawn = [one for one in instruments if not one.tag.states][:MOST_DRAWN]
    with st.grid(2, min_column_width=380):
        for number, one in enumerate(drawn):
            chart = time_figure(one.course.index, one.tag.label, 260)
            add_line(chart, one.course["estimate"], _("From the other tags"), palette.PREDICTED)
            add_line(chart, one.course["reading"], _("Reading"), palette.MEASURED, 1)
            add_dots(chart, one.faulty["reading"], _("In doubt"), palette.CAUTION)
            show(chart.update_layout(showlegend=True), key=f"{key}-{number}")
