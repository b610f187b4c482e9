"""The delays that Stoker found, and the engineer's own."""

import streamlit as st

from engine.base.language import _
from engine.study.definition import Delay
from pages.clean.saving import Cleaning, revise
from pages.shared.actions import act
from pages.shared.editing import Draft
from pages.shared.text import plain
from stoker.reports.delays import delay_sentence, span
from stoker.studies.records import StudyRecord
from stoker.web.lifespan import workspace


def show_delays(record: StudyRecord, draft: Draft[Cleaning], target: int) -> None:
    library, study = workspace().library, record.study
    step = library.prepared(record.dataset_id, study).cleaner.step
    with st.spinner(_("Looking for delays in the training rows")):
        found = {delay.tag: delay for delay in library.delays(record.dataset_id, study, target)}
    own = {delay.tag: delay for delay in study.delays}
    if not found | own:
        st.info(_("No delay can be told: the inputs explain too little of this target."))
    st.markdown(
        "\n".join(
            f"- {plain(delay_sentence(study.targets[target], delay, step))} "
            + (":blue-badge[{}]".format(_("Set by you")) if tag in own else "")
            for tag, delay in (found | own).items()
        )
    )
    st.caption(
        _(
            "Strongest first. Auto uses delays, and other methods can. Where tags move together, "
            "one may stand in for another: if you know better, set it. What you set holds for "
            "every target."
        )
    )
    if record.frozen:
        return

    table = library.table(record.dataset_id)
    tags = [tag for tag in study.inputs if table.is_number(tag)]
    if tag := st.selectbox(
        _("Set the delay of"), tags, index=None, placeholder=_("Choose an input")
    ):
        now = (found | own).get(tag, Delay(tag=tag))
        hint = _("One row is {}.").format(span(1, step)) if step else None
        with st.container(horizontal=True, vertical_alignment="bottom"):
            times = {
                name: st.number_input(
                    label, 0.0, 1e5, getattr(now, name), 1.0, "%g", key=f"{name}-{now}", help=hint
                )
                for name, label in (
                    ("dead_time", _("Dead time, in rows")),
                    ("response_time", _("Response time, in rows")),
                )
            }
            given = tuple((own | {tag: Delay(tag=tag, **times)}).values())
            act(_("Set"), lambda: revise(draft, delays=given), ("set delay", record.id, tag))
            if tag in own:
                others = tuple(delay for delay in own.values() if delay.tag != tag)
                about = "find delay", record.id, own[tag]
                act(_("Let Stoker find it"), lambda: revise(draft, delays=others), about)
