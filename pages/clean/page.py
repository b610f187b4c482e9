from dataclasses import replace
from functools import partial

import streamlit as st

from engine.base.language import _
from engine.data.split import Part
from engine.study.prepared import check_trainable
from pages.clean.charts import cleaning_chart, correlation_chart
from pages.clean.delay_form import show_delays
from pages.clean.exclusions import show_with_exclusions
from pages.clean.recipe_form import ask_study
from pages.clean.saving import save_study
from pages.shared.charts import show
from pages.shared.downloads import named_after, offer
from pages.shared.editing import widget_key
from pages.shared.findings import show_findings
from pages.shared.links import choose_target, current_study, go_to, next_step
from pages.shared.text import errors_shown, plain, show_table
from pages.shared.visit import visitor
from stoker.reports.summaries import kept_sentence, removal_counts
from stoker.reports.targets import about_targets, steps_of
from stoker.studies.history import cleaning_rows, correlations
from stoker.studies.records import start_study_on
from stoker.studies.review import input_findings
from stoker.studies.workbooks import cleaning_workbook
from stoker.web.lifespan import workspace

record, library = current_study(_("Clean")), workspace().library
table = library.table(record.dataset_id)
banner = st.container(horizontal=True, vertical_alignment="center")
controls, results = st.columns([1, 2.2], gap="medium")

with controls:
    edited = ask_study(record, table, widget_key(f"study-{record.id}", record.study))
with results, errors_shown():
    if not record.frozen and edited != record.study:
        save_study(record, edited)
        record = replace(record, study=edited)
    check_trainable(library.prepared(record.dataset_id, record.study))
prepared = library.prepared(record.dataset_id, record.study)

with results:
    show_findings([*input_findings(library, record), *about_targets(prepared)])
    st.markdown(f"**{plain(kept_sentence(prepared))}**")
    used = prepared.cleaner.targets + prepared.cleaner.inputs
    tags = {tag.name: tag for tag in used if not tag.states}
    tag = tags[st.selectbox(_("Show"), list(tags), key=f"shown-{record.id}")]
    chart = cleaning_chart(
        cleaning_rows(table, prepared, tag.name), tag.label, steps_of(prepared, tag.name)
    )
    show_with_exclusions(chart, record, table.time is not None)
    show_table(removal_counts(prepared))
    with st.expander(
        _("What Stoker proposed, and why"), expanded=True, icon=":material/lightbulb:"
    ):
        proposal = library.proposal(record.dataset_id, record.study)
        st.markdown("\n".join(f"- {plain(reason)}" for reason in proposal.reasons))
    if prepared.rows(Part.TRAINING).sum() >= 10:
        st.subheader(_("What moves with the target"))
        target = choose_target(record)
        show(correlation_chart(correlations(prepared, target), record.study.targets[target]))
        if not prepared.cleaner.independent:
            delays = st.expander(
                _("Delays"), icon=":material/schedule:", on_change="rerun", key="delays"
            )
            if delays.open:
                with delays:
                    show_delays(record, target)

with banner:
    if record.frozen:
        st.caption(_("This study has runs, so its cleaning is fixed."), width="stretch")
        if st.button(_("Make a copy to change"), icon=":material/content_copy:"):
            copy = start_study_on(workspace(), visitor(), record.dataset_id, record.study)
            go_to("clean", study=copy)
    else:
        st.caption(_("Check what is removed. Changes are saved as you make them."), width="stretch")
    offer(
        _("Cleaning workbook"),
        partial(cleaning_workbook, table, prepared),
        named_after(record.files[0], "_cleaned.xlsx"),
    )
    next_step(_("Next: train"), "train", study=record.id)
