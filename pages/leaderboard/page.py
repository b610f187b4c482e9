from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import streamlit as st

from engine.base.language import _
from engine.data.tags import Tag
from engine.training.plan import AUTO
from pages.leaderboard.charts import overlay_chart, standings_chart
from pages.shared.charts import convergence_chart, show
from pages.shared.downloads import named_after, offer
from pages.shared.findings import show_candidates
from pages.shared.job_board import show_active_jobs
from pages.shared.links import choose_target, current_study, next_step, runs_of
from pages.shared.text import PageEnd, errors_shown, plain, show_table
from stoker.reports.summaries import metric_titles
from stoker.studies.job_status import job_status, why_no_run
from stoker.studies.leaderboard import (
    MOST_DRAWN,
    column_titles,
    headline,
    missing_evidence,
    shortlist,
    standings,
)
from stoker.studies.result_workbooks import leaderboard_workbook
from stoker.studies.review import Review
from stoker.web.lifespan import workspace

Value = TypeVar("Value")
_MAIN_COLUMNS = "run", "verdict", "validation_rmse", "test_rmse", "test_mape", "test_r2", "seconds"


def show_lost_jobs(study_id: int) -> None:
    if lost := job_status(workspace(), study_id).unsuccessful:
        with st.container(horizontal=True, vertical_alignment="center"):
            reasons = dict.fromkeys(plain(why_no_run(job)) for job in lost)
            st.warning("  \n".join(reasons), icon=":material/warning:")
            next_step(_("Try again on the Train page"), "train", "secondary", study=study_id)


def readable(reviews: Mapping[str, Review], read: Callable[[Review], Value]) -> dict[str, Value]:
    """A run with a damaged file is left out, and the page says so."""
    found = {}
    for name, review in reviews.items():
        with errors_shown():
            found[name] = read(review)
    return found


record = current_study(_("Leaderboard"))
busy = show_active_jobs(record.id)
top = st.container(horizontal=True, vertical_alignment="center")
show_lost_jobs(record.id)
if busy and not record.has_runs:
    raise PageEnd
runs = runs_of(record)
table = workspace().library.table(record.dataset_id)

with top:
    st.markdown(f"**{plain(headline(workspace(), runs))}**", width="stretch")
    offer(
        _("Download"),
        partial(leaderboard_workbook, workspace(), record, table),
        named_after(record.files[0], "_leaderboard.xlsx"),
    )
    next_step(_("Next: look at the best"), "model", study=record.id, run=runs[0].id)

target = choose_target(record)
name = record.study.targets[target]
tag = Tag(name=name, unit=table.units.get(name, ""))
titles, listed = column_titles(tag.unit), shortlist(runs)
chart, switches = st.container(), st.container(horizontal=True)
columns = list(titles if switches.toggle(_("Show every metric and setting")) else _MAIN_COLUMNS)
if len(listed) < len(runs) and switches.toggle(_("List all {:,} runs").format(len(runs))):
    listed = runs
board = standings(workspace(), record.id, listed, tag.name)
with chart:
    for warning in missing_evidence(workspace(), listed):
        st.warning(plain(warning), icon=":material/warning:")
    axis = _("{rmse} of {target}; lower is better")
    axis = axis.format(rmse=metric_titles(tag.unit)["rmse"], target=tag.name)
    show(standings_chart(board.loc[[run.id for run in shortlist(runs, MOST_DRAWN)]], axis))
r2_format = st.column_config.NumberColumn(format="%.3f")
formats = {
    titles["run"]: {"pinned": True, "width": 170},
    **{titles[name]: r2_format for name in titles if name.endswith("r2")},
    titles["seconds"]: st.column_config.NumberColumn(format="%,.2f"),
}
show_table(board[columns].rename(columns=titles), column_config=formats)
st.caption(
    _(
        "Validation rows set the order; test rows only report. RMSE is the typical error, as the "
        "mean of a run's seeds, and whiskers show their spread. “Too close to call” means that a "
        "paired test cannot tell the run from the best."
    )
)

if len(record.study.targets) > 1:
    note = _("The order and the verdicts are for all targets together, each by its own spread.")
    st.caption(note)
if any(run.plan.refit for run in runs):
    st.caption(_("After scoring, a run's model is refitted with the test rows too."))

if blend := next((run for run in runs if run.plan.method == AUTO), None):
    st.subheader(plain(_("Inside {run}").format(run=blend.name)))
    with errors_shown():
        show_candidates(Review.load(workspace(), record, blend.id, target))

st.subheader(_("Compare runs"))
names = {run.id: run.name for run in runs}
chosen = st.multiselect(
    _("Runs to overlay"),
    names,
    list(names)[:2],
    format_func=names.__getitem__,
    max_selections=8,
    placeholder=_("Choose runs"),
)
if reviews := {names[run]: Review.load(workspace(), record, run, target) for run in chosen}:
    predictions, convergence = st.tabs([_("Predictions"), _("Convergence")])
    with predictions:
        if rows := readable(reviews, lambda review: review.rows):
            show(overlay_chart(rows, tag.label))
    with convergence:
        curves = readable(reviews, lambda review: review.trace.curve)
        if any(curves.values()):
            show(convergence_chart(curves))
        elif len(curves) == len(reviews):
            st.caption(_("These methods are fitted in one step, so they have no curve."))
