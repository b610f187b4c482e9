from functools import partial

import streamlit as st

from engine.base.language import _
from engine.data.split import Part
from pages.model import tabs
from pages.model.run_actions import show_run_actions
from pages.shared.links import choose_target, current_study, linked_choice, next_step, runs_of
from pages.shared.promotion import ask_promotion
from pages.shared.text import errors_shown, show_figures, show_tabs
from stoker.reports.summaries import score_figures
from stoker.sensors.versions import promote_run
from stoker.studies.leaderboard import shortlist, verdicts
from stoker.studies.review import Review
from stoker.web.lifespan import workspace

record = current_study(_("Model"))
runs = runs_of(record)
verdict = verdicts(workspace(), shortlist(runs, linked=st.query_params.get("run")))
plans = {run.id: run.plan for run in runs}
with st.container(horizontal=True, vertical_alignment="bottom"):
    names = {run.id: " · ".join(filter(None, (run.name, verdict.get(run.id)))) for run in runs}
    run_id = linked_choice("run", _("Run"), names)
    target = choose_target(record)
    with st.popover(_("More")):
        show_run_actions(record, plans, run_id)
    next_step(_("Try it on a shift"), "predict", "secondary", run=run_id)
    with st.popover(_("Put in service"), type="primary"):
        name = ", ".join(record.study.targets)
        ask_promotion(f"promote-{run_id}", name, partial(promote_run, workspace(), run_id))

review = Review.load(workspace(), record, run_id, target)
with errors_shown():  # If its model file is damaged, the tabs may still have something to show.
    origin = review.model.provenance
    if plans[run_id].refit and not origin.refitted:
        st.warning(
            _("The refit was given up: something in the test rows spoiled its fit to the others.")
        )
    scope = _("Scored on {rows:,} test rows that it had never seen.")
    if plans[run_id].repeats > 1:
        scope += " " + _("Of the run's seeds, this one validated best.")
    if origin.refitted:
        scope += " " + _("It was then refitted with the test rows too.")
    st.caption(scope.format(rows=origin.metrics(review.tag.name, Part.TEST).rows))
    show_figures(score_figures(review.model, target))

views = {
    _("Fit"): tabs.show_fit,
    _("Residuals"): tabs.show_residuals,
    _("What drives it"): tabs.show_drivers,
    _("If an instrument fails"): tabs.show_failures,
    _("How it was made"): tabs.show_making,
}
show_tabs(views, review)
