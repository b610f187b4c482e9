"""A study's jobs as they run."""

import math
from functools import partial

import streamlit as st

from engine.base.errors import InputError
from engine.base.formatting import duration
from engine.base.language import _, ngettext
from engine.optimisers.curve import Point
from pages.shared.charts import convergence_chart, show
from pages.shared.language import set_language
from pages.shared.text import plain
from pages.shared.visit import visitor
from stoker.studies.job_status import job_status
from stoker.web.lifespan import workspace

_MOST_SHOWN = 6
_MOST_CURVES = 5


def show_active_jobs(study_id: int) -> bool:
    """Follows the unfinished jobs, if there are any, and redraws the page as each one ends."""
    if active := job_status(workspace(), study_id).active:
        _follow(study_id, [job.id for job in active])
    return bool(active)


def _cancel(job_id: int) -> None:
    set_language()
    try:
        workspace().jobs.cancel(visitor(), job_id)
    except InputError as error:
        st.toast(plain(error))


@st.fragment(run_every=0.7)
def _follow(study_id: int, known: list[int]) -> None:
    set_language()
    jobs, queue = job_status(workspace(), study_id).active, workspace().jobs
    if [job.id for job in jobs] != known:
        st.rerun()
    curves: dict[str, list[Point]] = {}
    with st.container(border=True):
        for job in jobs[:_MOST_SHOWN]:
            progress, share, state = queue.progress(job.id), 0.0, _("waiting for a free core")
            if progress and progress.started:
                share, state = progress.share, _("starting")
                if left := progress.seconds_left:
                    state = _("about {time} left").format(time=duration(math.ceil(left)))
                curves = curves or {
                    _("{method}, seed {seed}").format(method=job.plan.title, seed=seed): list(curve)
                    for seed, curve in zip(
                        job.plan.seeds[:_MOST_CURVES], progress.curves, strict=False
                    )
                    if curve
                }
            if progress and progress.trouble:
                state = _(progress.trouble)
            with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                st.progress(share, f"**{plain(job.plan.title)}** · {state}")
                cancel = partial(_cancel, job.id)
                st.button(_("Cancel"), key=f"cancel-{job.id}", on_click=cancel, size="small")
        if more := len(jobs[_MOST_SHOWN:]):
            sentence = ngettext("{} more job is queued.", "{} more jobs are queued.", more)
            st.caption(sentence.format(more))
        if curves:
            show(convergence_chart(curves, height=260), key="live curve")
        st.caption(_("You can close this tab: the jobs go on."))
