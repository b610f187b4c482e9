from collections.abc import Sequence
from functools import partial

import streamlit as st

from engine.base.errors import InputError
from engine.base.language import _, ngettext
from engine.training.catalogue import PUBLISHED
from pages.shared.actions import act
from pages.shared.job_board import show_active_jobs
from pages.shared.links import current_study, next_step
from pages.shared.text import plain
from pages.shared.visit import visitor
from pages.train.method_form import ask_details, ask_methods
from stoker.studies.job_status import JobState, job_status, why_no_run
from stoker.web.lifespan import workspace

record = current_study(_("Train"))
choices, progress = st.columns([1.15, 1], gap="large")

with choices:
    st.subheader(
        plain(_("Methods to try on {targets}").format(targets=", ".join(record.study.targets)))
    )
    methods = ask_methods()
    buttons = st.container(horizontal=True)
    st.caption(_("The mean and a linear model always run too, as scores to beat."))
    make_plans = ask_details(methods)

    def submit(names: Sequence[str]) -> None:
        if not workspace().jobs.submit(visitor(), record.id, make_plans(names)):
            raise InputError(
                _("This study has those runs already. Change a setting or the first seed.")
            )

    with buttons:
        about, start = (record.id, record.study), partial(submit, methods)
        act(_("Start training"), start, ("train", about), type="primary", disabled=not methods)
        act(_("Compare the published methods"), partial(submit, PUBLISHED), ("compare", about))

with progress:
    st.subheader(_("Jobs"))
    busy = show_active_jobs(record.id)
    jobs = job_status(workspace(), record.id)
    for job in jobs.unsuccessful[-5:]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            (st.error if job.state == JobState.FAILED else st.info)(plain(why_no_run(job)))
            again = partial(workspace().jobs.submit, visitor(), record.id, [job.plan])
            act(_("Try again"), again, ("retry", job.id, record.study), icon=":material/replay:")
    if done := jobs.done:
        if not busy:
            sentence = ngettext("{} run is finished.", "{} runs are finished.", done)
            st.success(sentence.format(done), icon=":material/check_circle:")
        label = _("Next: see the leaderboard")
        next_step(label, "leaderboard", "secondary" if busy else "primary", study=record.id)
    elif not busy:
        st.caption(_("Nothing is running. Press “Start training”: the defaults are a good start."))
