from functools import partial

import streamlit as st

from engine.formatting import quantity
from engine.language import _
from engine.split import Part
from pages.shared import model_tabs
from pages.shared.links import (
    choose_target,
    current_study,
    go_to,
    linked_choice,
    next_step,
    runs_of,
)
from pages.shared.text import file_name, plain
from stoker.leaderboard import verdicts
from stoker.review import Review
from stoker.server import workspace
from store.runs import load_model_file

st.title(_("Model"))
record = current_study()
runs = runs_of(record)
verdict, plans = verdicts(runs), {run.id: run.plan for run in runs}
with st.container(horizontal=True, vertical_alignment="bottom"):
    names = {run.id: f"{run.name} · {verdict[run.id]}" for run in runs}
    run_id = linked_choice("run", _("Run"), names)
    target = choose_target(record)
    refit = plans[run_id].model_copy(update={"refit": True})
    why = _("Train it once more with the test rows too, so that it knows the newest period.")
    if refit not in plans.values() and st.button(_("Refit on all rows"), help=why):
        workspace().jobs.submit(record.id, [refit])
        go_to("leaderboard", study=record.id)
    st.download_button(
        _("Model file"),
        partial(load_model_file, workspace().database, run_id),
        file_name(f"{record.study.targets[0]} {run_id}.stoker", ".stoker"),
        icon=":material/download:",
        on_click="ignore",
    )
    next_step(_("Next: predict a shift"), "predict", run=run_id)

review = Review.load(workspace(), record, run_id, target)
origin, unit = review.model.provenance, review.tag.unit
tested = origin.metrics(review.tag.name, Part.TEST)
if origin.refitted:
    st.info(
        _("Refitted on all rows. The scores and the fit shown are those from before the refit.")
    )
scope = _("The run's best seed by validation, on {rows:,} test rows that it never saw:")
st.caption(scope.format(rows=tested.rows))
figures = {
    _("Typical error (RMSE)"): quantity(tested.rmse, unit),
    _("Mean error (MAE)"): quantity(tested.mae, unit),
    _("Relative error (MAPE)"): "–" if tested.mape is None else quantity(tested.mape, "%", 2),
    _("Variation explained (R²)"): "–" if tested.r2 is None else f"{tested.r2:.3f}",
    _("Inside the 90% interval"): f"{origin.coverage[target]:.0%}",
}
with st.grid(len(figures), min_column_width=150):
    for name, figure in figures.items():
        st.metric(plain(name), plain(figure), border=True)

views = {
    _("Fit"): model_tabs.show_fit,
    _("Residuals"): model_tabs.show_residuals,
    _("What drives it"): model_tabs.show_drivers,
    _("How it was made"): model_tabs.show_making,
}
for tab, view in zip(
    st.tabs(list(views), on_change="rerun", key="tab"), views.values(), strict=True
):
    if tab.open:
        with tab:
            view(review)
