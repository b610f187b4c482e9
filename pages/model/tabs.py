"""The tabs of the Model page."""

import pandas as pd
import streamlit as st

from engine.analysis.explanation import MOST_DRIVERS
from engine.base.formatting import quantity
from engine.base.language import _
from pages.model import charts
from pages.shared.charts import bar_chart, convergence_chart, show
from pages.shared.findings import show_candidates, show_findings
from pages.shared.forms import remembered
from pages.shared.text import plain, show_table
from stoker.reports import palette
from stoker.reports.instruments import losses_table, unvouched_sentences
from stoker.reports.summaries import provenance_facts, score_table
from stoker.studies.review import Review


def show_fit(review: Review) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show(charts.parity_chart(review.rows, review.tag.unit))
    with right:
        st.subheader(_("Findings"))
        show_findings(findings := review.findings())
        if not findings:
            st.success(_("No sign of overfitting, bias or a pattern in the errors."))
    if not review.model.cleaner.independent:
        show(charts.history_chart(review.rows, review.tag.label))


def show_residuals(review: Review) -> None:
    rows, tag = review.rows, review.tag
    show(charts.residual_trend(rows, tag.unit))
    inputs = {one.name: one.label for one in review.model.cleaner.inputs if not one.states}
    left, right = st.columns(2, gap="large", vertical_alignment="bottom")
    with left:
        hint = _("The prediction, or choose an input")
        name = st.selectbox(_("Against"), inputs, index=None, placeholder=hint)
        against = rows.assign(x=review.input(name) if name else rows["predicted"])
        label = inputs[name] if name else _("Predicted {tag}").format(tag=tag.label)
        show(charts.residual_cloud(against, "x", label, tag.unit))
    with right:
        show(charts.residual_histogram(rows, tag.unit))


def show_drivers(review: Review) -> None:
    explanation = remembered("explanation", (review.run_id, review.target), review.explanation)
    cleaner, target = review.model.cleaner, review.tag
    with st.spinner(_("Trying each tag")):
        importance = explanation.importance
    inputs = {tag.name: tag for tag in cleaner.inputs}
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(_("Which tags drive it"))
        shown = importance.head(MOST_DRIVERS)
        title = _("Effect on {target}").format(target=target.label)
        show(bar_chart(shown, title, palette.PREDICTED))
        st.caption(
            _(
                "How far the prediction moves when a tag, with its history, is taken from another "
                "period. This is the model's view: tags that move together can stand in for one "
                "another, so it is no proof of cause."
            )
        )
    with right:
        ranked = dict.fromkeys([*importance.index, *inputs])
        numbers = [name for name in ranked if not inputs[name].states]
        if name := st.selectbox(_("Response to"), numbers):
            show(
                charts.curve_chart(
                    explanation.response_curve(name), inputs[name].label, target.label
                )
            )
        if name and review.model.calibrated.estimator.remembers:
            step, change = explanation.step_response(name)
            after = _("Rows after a step of +{step}")
            if cleaner.step:
                after = _("Minutes after a step of +{step}")
                change.index *= cleaner.step / 60
            x_title = after.format(step=quantity(step, inputs[name].unit, 2))
            show(
                charts.curve_chart(
                    change, x_title, _("Change in {target}").format(target=target.label)
                )
            )


def show_failures(review: Review) -> None:
    model, target = review.model, review.target
    if not model.checks:
        st.info(
            _(
                "This model does not check its inputs: it comes from an earlier Stoker, or from "
                "under 100 rows. Train it again, and it can stand in for an instrument that fails."
            )
        )
        return
    st.write(
        _(
            "In service, each input is checked against the others. If one fails, its estimate "
            "stands in, the row is marked for caution and the interval widens. With all inputs "
            "sound, the error on validation rows is {error}."
        ).format(error=plain(quantity(model.usual_error(target), review.tag.unit)))
    )
    for sentence in unvouched_sentences(model, model.checks, target):
        st.warning(plain(sentence), icon=":material/visibility_off:")
    show_table(losses_table(model, model.checks, target))


def show_making(review: Review) -> None:
    model, trace = review.model, review.trace
    show_table(score_table(model, review.target))
    if trace.candidates:
        show_candidates(review)
    if trace.curve:
        show(convergence_chart({model.provenance.method: trace.curve}, height=300))
    if trace.stop:
        st.caption(plain(_(trace.stop)))
    facts = {plain(name): plain(fact) for name, fact in provenance_facts(model).items()}
    st.table(pd.Series(facts), hide_header=True, border="horizontal")
