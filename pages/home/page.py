import streamlit as st

from engine.base.language import _
from pages.shared.actions import act
from pages.shared.downloads import offer_history, offer_shift
from pages.shared.links import go_to, next_step
from pages.shared.text import plain
from pages.shared.visit import is_engineer, visitor
from stoker.sample import start_sample
from stoker.studies.records import all_studies
from stoker.web.lifespan import workspace


def try_sample() -> None:
    with st.spinner(_("Simulating the unit")):
        study_id = start_sample(workspace(), visitor())
    go_to("leaderboard", study=study_id)


if not is_engineer():
    go_to("overview")

st.title(_("Soft sensors from your plant's Excel exports"))
st.write(
    _(
        "Stoker learns to estimate heat rate, NOx or steam temperature from the tags that your "
        "control system already records, and shows how far each estimate can be trusted."
    )
)

studies = all_studies(workspace())
with st.grid(3, min_column_width=240):
    with st.card(_("New here?"), icon=":material/play_circle:"):
        st.write(
            _("Compare two methods with a straight line on a week of a simulated 600 MW unit.")
        )
        act(_("Try the sample"), try_sample, "sample", type="secondary" if studies else "primary")
    with st.card(_("Engineer"), icon=":material/engineering:"):
        st.write(_("Upload history, check the cleaning, train models and choose one to defend."))
        next_step(_("Upload history"), "data", "secondary")
    with st.card(_("Operator"), icon=":material/bolt:"):
        st.write(_("Drop in the shift's file, and get a chart and a workbook to hand on."))
        next_step(_("Predict a shift"), "predict", "secondary")

if studies:
    st.subheader(_("Carry on"))
for record in studies[:5]:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(plain(record.name), width="stretch")
        label = _("Open leaderboard") if record.frozen else _("Check cleaning")
        if st.button(label, key=f"open-{record.id}", size="small"):
            go_to("leaderboard" if record.frozen else "clean", study=record.id)

st.subheader(_("Sample files"))
st.caption(_("Simulated, with planted faults: a shutdown, spikes, a frozen tag and status words."))
with st.container(horizontal=True):
    offer_history()
    offer_shift()
