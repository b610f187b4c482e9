from dataclasses import replace
from functools import partial

import streamlit as st

from engine.base.language import _
from engine.data.split import Part
from engine.study.prepared import check_trainable
from pages.clean.charts import cleaning_chart, correlation_chart
from pages.clean.delay_form import show_delays
from pages.clean.exclusions import show_with_exclusions
from pages.clean.saving import edit_study
from pages.shared.actions import act
from pages.shared.charts import show
from pages.shared.downloads import named_after, offer
from pages.shared.findings import show_findings
from pages.shared.links import choose_target, current_study, go_to, next_step
from pages.shared.text import errors_shown, plain, show_table
from pages.shared.visit import visitor
from stoker.reports.cleaning import fill_counts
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

notices = results.container()
with controls:
    draft = edit_study(record, notices)
if not draft.unsaved:
    record = replace(record, study=draft.seen.study)
prepared = library.prepared(record.dataset_id, record.study)

with notices:
    with errors_shown():
        check_trainable(prepared)
    show_findings([*input_findings(library, record), *about_targets(prepared)])

with results:
    st.markdown(f"**{plain(kept_sentence(prepared))}**")
    used = prepared.cleaner.targets + prepared.cleaner.inputs
    tags = {tag.name: tag for tag in used if not tag.states}
    tag = tags[st.selectbox(_("Show"), list(tags), key=f"shown-{record.id}")]
    chart = cleaning_chart(
        cleaning_rows(table, prepared, tag.name),
        tag.label,
        steps_of(prepared, tag.name),
        record.study.recipe.excluded,
    )
    show_with_exclusions(chart, draft, record.id, table.time is not None)
    show_table(removal_counts(prepared))
    if len(fills := fill_counts(prepared)):
        st.caption(_("Values that were filled or replaced, in rows that are kept"))
        show_table(fills, most_pixels=250)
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
                    show_delays(record, draft, target)


def copy() -> None:
    """With any change that came too late for the study itself."""
    study_id = start_study_on(workspace(), visitor(), record.dataset_id, draft.typed.study)
    draft.typed = draft.seen
    go_to("clean", study=study_id)


with banner:
    if record.frozen:
        st.caption(_("This study has runs, so its cleaning is fixed."), width="stretch")
        act(_("Make a copy to change"), copy, ("copy", record.id), icon=":material/content_copy:")
    else:
        st.caption(_("Check what is removed. Changes are saved as you make them."), width="stretch")
    if not draft.unsaved:  # Or they would go on with another recipe than the one on the screen.
        offer(
            _("Cleaning workbook"),
            partial(cleaning_workbook, table, prepared),
            named_after(record.files[0], "_cleaned.xlsx"),
        )
        next_step(_("Next: train"), "train", study=record.id)
