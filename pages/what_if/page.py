import streamlit as st

from engine.base.formatting import moment
from engine.base.language import _
from pages.shared.links import dead_end
from pages.shared.sensor_choice import choose_shift
from pages.shared.text import plain
from pages.what_if.moves import ask_goal, ask_moves, show_outcomes
from stoker.sensors.what_if import WhatIf, usable_rows
from stoker.web.lifespan import workspace

st.title(_("What if"))
sensor, shift = choose_shift()
if shift is None:
    message = _("A what-if starts from a predicted row of a shift.")
    dead_end(message, _("Predict a shift"), "predict")
if (rows := usable_rows(workspace(), sensor, shift)).empty:
    message = _("This shift has no row that the model in service can start from. Choose another.")
    dead_end(message, _("Predict a shift"), "predict")

row = rows.index[-1]
if len(rows) > 1:
    row = st.select_slider(
        _("Start from"), rows.index, row, lambda row: moment(rows[row]), key=f"row-{shift.id}"
    )
what_if = WhatIf.at(workspace(), sensor, shift, row)
if not what_if.controls:
    message = _("The engineer has not yet said which of this sensor's inputs can be moved.")
    dead_end(message, _("Set them up"), "sensors", sensor=sensor.id, setup=1)

key = f"move-{sensor.version.id}-{shift.id}-{row}"
controls, outcomes = st.columns([1, 1.3], gap="large")
with controls:
    sliders = st.container()
    st.subheader(_("Ask for advice"))
    goal = ask_goal(what_if)
    with st.container(horizontal=True):
        suggest = st.button(_("Suggest set-points"), type="primary")
        reset = st.button(_("Back to as it was"))
    advice = what_if.suggest(goal) if suggest else None
    if advice:
        (st.success if advice.moves else st.info)(plain(advice.sentence))
    with sliders:
        st.subheader(_("Move the controls"))
        moves = ask_moves(what_if, key, advice.moves if advice else {} if reset else None)
with outcomes:
    st.subheader(_("Once it has settled"))
    show_outcomes(what_if, moves)
    st.caption(
        _(
            "This is what the models expect from observed data, with every other tag held as it "
            "was. Stoker writes to no control system: the decision is yours."
        )
    )
