from functools import partial

import streamlit as st

from engine.base.language import _
from engine.data.turnaround import readings
from engine.study.proposal import propose, suggest_split
from pages.data.tag_views import ask_inputs, show_tags
from pages.shared.actions import act
from pages.shared.downloads import offer, offer_history
from pages.shared.forms import ask_independent, remembered
from pages.shared.links import go_to
from pages.shared.text import PageEnd, plain
from pages.shared.uploads import show_reading, upload_table
from pages.shared.visit import visitor
from stoker.studies.records import earlier_uploads, original_file, start_study, start_study_on
from stoker.web.lifespan import workspace

st.title(_("Data"))

st.subheader(_("1. Upload history"))
label = _(
    "A historian export, just as it is. Several files are stacked in the order given, "
    "or joined on time if their tags differ, as lab results do."
)
if upload := upload_table(label, "history", workspace().preview):
    table, key, choices = upload.table, upload.key, upload.files_key
    start = partial(start_study, workspace(), visitor(), upload.sources, table)
else:
    datasets = earlier_uploads(workspace())
    dataset = None
    if datasets:
        dataset = st.selectbox(
            _("Or use an earlier upload"),
            datasets,
            index=None,
            placeholder=_("Choose a file"),
            format_func=lambda one: one.name,
        )
    if not dataset:
        st.caption(_("No file at hand? Download the simulated one, and upload it here."))
        offer_history()
        raise PageEnd
    table, key = workspace().library.table(dataset.id), f"dataset-{dataset.id}"
    choices = key
    with st.container(horizontal=True):
        for position, name in enumerate(dataset.files):
            original = partial(original_file, workspace(), dataset, position)
            offer(plain(name), original, name, key=f"original-{position}", type="tertiary")
    start = partial(start_study_on, workspace(), visitor(), dataset.id)
show_reading(table)

st.subheader(_("2. Look at the tags"))
show_tags(table, key)

st.subheader(_("3. Choose what to predict"))
targets = tuple(
    st.multiselect(
        _("Targets"),
        [tag for tag in readings(table) if table.is_number(tag)],
        key=f"{choices}-targets",
        placeholder=_("Choose a tag, such as heat rate"),
        select_all=False,
    )
)
independent = ask_independent(f"{choices}-independent")
if not targets:
    raise PageEnd
split = suggest_split(table).model_copy(update={"order": "shuffled" if independent else "time"})
proposal = remembered("proposal", (key, targets, split), lambda: propose(table, targets, split))
inputs = ask_inputs(table, proposal, f"{choices}-inputs")
study = proposal.study.model_copy(update={"inputs": inputs})
for formula in proposal.relearned(study):
    st.warning(plain(formula.advice), title=plain(formula.title))


def store() -> None:
    with st.spinner(_("Storing the history")):
        study_id = start(study)
    workspace().library.keep_proposal(study_id, proposal)
    go_to("clean", study=study_id)


act(_("Next: check the cleaning"), store, "start study", type="primary", disabled=not inputs)
