"""The Data page's look at the tags, and its choice of inputs."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.base.formatting import titled
from engine.base.language import _
from engine.data.table import Table
from engine.data.turnaround import readings
from engine.study.proposal import Proposal
from pages.shared.charts import MOST_BARS, add_line, add_ticks, bar_chart, show, time_figure
from pages.shared.forms import remembered
from pages.shared.input_choice import choose_inputs
from pages.shared.text import plain, show_table
from stoker.reports import palette
from stoker.reports.summaries import tag_summary
from stoker.studies.history import sparklines, trend

_MOST_LISTED = 8


def show_tags(table: Table, key: str) -> None:
    summary = remembered("tags", key, lambda: tag_summary(table).assign(trend=sparklines(table)))
    numbers = st.column_config.NumberColumn(format="localized")
    show_table(
        summary,
        most_pixels=320,
        column_order=[*summary.columns[:2], "trend", *summary.columns[2:-1]],
        column_config={
            "trend": st.column_config.LineChartColumn(_("Trend"), color=palette.MEASURED),
            **dict.fromkeys(summary.columns[2:5], numbers),
        },
    )
    tag = st.selectbox(_("Look closer at"), table.tags, key=f"{key}-tag")
    show(trend_chart(trend(table, tag), titled(tag, table.units.get(tag, ""))))


def ask_inputs(table: Table, proposal: Proposal, key: str) -> tuple[str, ...]:
    candidates = [tag for tag in readings(table) if tag not in proposal.study.targets]
    # The proposal changes with the targets; what the engineer added or removed is carried over.
    earlier = st.session_state.get(f"{key} proposed", ())
    if earlier != proposal.study.inputs or key not in st.session_state:
        chosen = set(st.session_state.get(key, earlier))
        kept = (set(proposal.study.inputs) | chosen - set(earlier)) - (set(earlier) - chosen)
        st.session_state[key] = [tag for tag in candidates if tag in kept]
        st.session_state[f"{key} proposed"] = proposal.study.inputs
    inputs = choose_inputs(_("Inputs"), candidates, (), key)

    def restore(tag: str) -> None:
        st.session_state[key] = [*st.session_state[key], tag]

    left_out = {tag: why for tag, why in proposal.left_out.items() if tag not in inputs}
    if left_out:
        title = _("Left out by Stoker ({count})").format(count=len(left_out))
        with st.expander(title, expanded=len(left_out) <= _MOST_LISTED, icon=":material/block:"):
            for tag, why in list(left_out.items())[:100]:
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.markdown(f"**{plain(tag)}**: {plain(why)}", width="stretch")
                    use = partial(restore, tag)
                    st.button(_("Use anyway"), key=f"{key}-{tag}", on_click=use, size="small")
    if proposal.remarks:
        with st.expander(_("Worth knowing ({count})").format(count=len(proposal.remarks))):
            st.text("\n".join(f"{tag}: {remark}" for tag, remark in proposal.remarks.items()))
    return inputs


def trend_chart(values: pd.Series, label: str) -> go.Figure:
    if values.dtype.kind != "f":
        counts = values.value_counts().head(MOST_BARS)
        return bar_chart(counts, _("Rows"), palette.MEASURED)
    chart = time_figure(values.index, label, 300)
    add_line(chart, values, _("Value"), palette.MEASURED, 1)
    if 0 < values.isna().sum() < len(values):
        add_ticks(chart, values.index[values.isna()], values.min(), _("Missing"))
    return chart
