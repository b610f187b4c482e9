"""Leaving periods out, by typing their ends or dragging across the chart."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from engine.base.language import _
from engine.study.recipe import Period
from pages.clean.saving import Cleaning, revise
from pages.shared.actions import act, fresh_key
from pages.shared.charts import show
from pages.shared.editing import Draft
from stoker.reports.cleaning import period_ends
from stoker.studies.periods import read_period

# The chart's own selection would be lost whenever the chart is drawn anew, even in mid-drag.
_watch_drags = st.components.v2.component(
    "drags",
    css="""/* A new drag replaces the box. Moving the box would not move the period. */
    .st-key-draggable .selectionlayer * { pointer-events: none !important; }
    .st-key-draggable .js-plotly-plot { touch-action: none; }""",
    js="""export default ({ setStateValue }) => {
      const start = (down) => {
        const chart = down.target.closest(".st-key-draggable .js-plotly-plot");
        if (!chart || !down.target.matches(".nsewdrag") || chart.layout.dragmode === "pan") return;
        const { left, width } = down.target.getBoundingClientRect();
        const axis = chart._fullLayout.xaxis;
        const place = (event) => axis.p2c(Math.min(Math.max(event.clientX - left, 0), width));
        addEventListener("pointerup", (up) => {
          if (Math.abs(up.clientX - down.clientX) > 4) setStateValue("ends", [down, up].map(place));
        }, { capture: true, once: true });
      };
      addEventListener("pointerdown", start, true);
      return () => removeEventListener("pointerdown", start, true);
    }""",
    isolate_styles=False,
)


def show_with_exclusions(
    chart: go.Figure, draft: Draft[Cleaning], study_id: int, timed: bool
) -> None:
    recipe, frozen = draft.typed.study.recipe, draft.typed.frozen

    def exclude(*periods: Period) -> None:
        excluded = tuple(sorted(set(periods), key=lambda one: (one.start, one.end)))
        revise(draft, recipe=recipe.model_copy(update={"excluded": excluded}))

    with st.container(key="draggable"):
        show(chart if frozen else chart.update_layout(dragmode="select"))
    if not frozen:
        st.caption(
            _("To exclude a period, such as a test or a known fault, drag across the chart.")
        )
        key = fresh_key(about := ("exclude", study_id))
        dragged = _watch_drags(key=f"drags {key}", on_ends_change=lambda: None).ends
        with st.container(horizontal=True, vertical_alignment="bottom"):
            ends = _ask_ends(key, dragged, timed)
            act(
                _("Exclude this period"),
                lambda: exclude(*recipe.excluded, read_period(*ends, timed)),
                about,
                icon=":material/block:",
            )
    with st.container(horizontal=True):
        for period in dict.fromkeys(recipe.excluded):
            start, end = period_ends(period, timed)
            if frozen:
                label = _("Excluded: {start} to {end}").format(start=start, end=end)
                st.badge(label, icon=":material/block:", color="gray")
                continue
            act(
                _("Restore {start} to {end}").format(start=start, end=end),
                partial(exclude, *(set(recipe.excluded) - {period})),
                ("restore", study_id, period),
                icon=":material/undo:",
                size="small",
            )


def _ask_ends(key: str, dragged: list[float] | None, timed: bool) -> tuple[str, str]:
    """A new drag makes new fields, which start from its ends."""
    ends = ("", "")
    if dragged:
        ends = period_ends(Period(start=min(dragged), end=max(dragged)), timed)
    example = _("YYYY-MM-DD hh:mm") if timed else _("Row number")
    ask = partial(st.text_input, placeholder=example, persist_state="session")
    return (
        ask(_("Exclude from"), ends[0], key=f"from {key} {dragged}"),
        ask(_("Exclude to"), ends[1], key=f"to {key} {dragged}"),
    )
