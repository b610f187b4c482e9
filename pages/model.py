from functools import partial

import pandas as pd
import streamlit as st

from engine.formatting import quantity
from engine.language import _
from engine.split import Part
from pages.shared.charts import errors
from pages.shared.charts.runs import convergence_chart
from pages.shared.charts.style import show
from pages.shared.links import choose_target, current_study, linked_choice, next_step, runs_of
from pages.shared.text import file_name, plain, show_table
from stoker.leaderboard import verdicts
from stoker.review import Review
from stoker.server import workspace
from stoker.summaries import provenance_facts, score_table
from store.runs import load_model_file

st.title(_("Model"))
record = current_study()
runs = runs_of(record)
verdict = verdicts(runs)
with st.container(horizontal=True, vertical_alignment="bottom"):
    run_id = linked_choice(
        "run", _("Run"), {run.id: f"{run.name} · {verdict[run.id]}" for run in runs}
    )
    target = choose_target(record)
    st.download_button(
        _("Model file"),
        partial(load_model_file, workspace().database, run_id),
        file_name(f"{record.study.targets[0]} {run_id}.stoker", ".stoker"),
        icon=":material/download:",
        on_click="ignore",
    )
    next_step(_("Next: predict a shift"), "predict", run=run_id)

review = Review.load(workspace(), record, run_id, target)
model, rows = review.model, review.rows
tag = model.cleaner.targets[target]
tested = model.provenance.metrics(tag.name, Part.TEST)
scope = _("The run's best seed by validation, on {rows:,} test rows that it never saw:")
st.caption(scope.format(rows=tested.rows))
with st.grid(4, min_column_width=150):
    st.metric(_("Typical error (RMSE)"), plain(quantity(tested.rmse, tag.unit)), border=True)
    st.metric(_("Mean error (MAE)"), plain(quantity(tested.mae, tag.unit)), border=True)
    st.metric(
        _("Relative error (MAPE)"), tested.mape and quantity(tested.mape, "%", 2), border=True
    )
    st.metric(_("Variation explained (R²)"), tested.r2 and f"{tested.r2:.3f}", border=True)

fit, residuals, details = st.tabs(
    [_("Fit"), _("Residuals"), _("How it was made")], on_change="rerun", key="model tabs"
)
if fit.open:
    with fit:
        show(errors.history_chart(rows, tag.label))
        left, right = st.columns(2, gap="large")
        with left:
            show(errors.parity_chart(rows, tag.unit))
        with right:
            st.subheader(_("Findings"))
            for finding in (findings := review.findings()):
                st.warning(plain(finding.advice), title=plain(finding.title))
            if not findings:
                st.success(_("No sign of overfitting, bias or a pattern in the validation errors."))
if residuals.open:
    with residuals:
        show(errors.residual_trend(rows, tag.unit))
        inputs = {one.name: one.label for one in model.cleaner.inputs if not one.states}
        left, right = st.columns(2, gap="large", vertical_alignment="bottom")
        with left:
            name = st.selectbox(
                _("Against"),
                inputs,
                index=None,
                placeholder=_("The prediction, or choose an input"),
            )
            against = rows.assign(x=review.input(name) if name else rows["predicted"])
            label = inputs[name] if name else _("Predicted {tag}").format(tag=tag.label)
            show(errors.residual_cloud(against, "x", label, tag.unit))
        with right:
            show(errors.residual_histogram(rows, tag.unit))
if details.open:
    with details:
        show_table(score_table(model, target))
        if review.trace.curve:
            show(convergence_chart({model.provenance.method: review.trace.curve}, height=300))
            st.caption(plain(_(review.trace.stop)) if review.trace.stop else "")
        facts = {plain(name): plain(fact) for name, fact in provenance_facts(model).items()}
        st.table(pd.Series(facts), hide_header=True, border="horizontal")
