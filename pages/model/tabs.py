"""The tabs of the Model page."""

from functools import partial

import pandas as pd
import streamlit as st

from engine.analysis.explanation import MOST_DRIVERS
from engine.base.formatting import quantity
from engine.base.language import _
from pages.model import charts
from pages.shared.charts import bar_chart, convergence_chart, show
from pages.shared.downloads import named_after, offer
from pages.shared.findings import show_candidates, show_findings
from pages.shared.forms import remembered
from pages.shared.text import errors_shown, plain, show_table
from stoker.reports import palette
from stoker.reports.instruments import losses_table, unvouched_sentences
from stoker.reports.summaries import ABOUT_BANDS, band_table, provenance_facts, score_table
from stoker.studies.result_workbooks import fit_workbook
from stoker.studies.review import Review


def show_fit(review: Review) -> None:
    left, right = st.columns(2, gap="large")
    with right:  # First, since some of them stand even if the predictions cannot be read.
        st.subheader(_("Findings"))
        show_findings(findings := review.findings())
        if not findings:
            st.success(_("No sign of overfitting, bias or a pattern in the errors."))
    with left:
        show(charts.parity_chart(review.rows, review.tag.unit))
    with right:
        offer(
            _("Measured and predicted values"),
            partial(fit_workbook, review, _band_tag(review)),
            named_after(review.record.files[0], f"_run_{review.run_id}.xlsx"),
            help=_("A workbook of every row by part, with the metrics and the errors by band."),
        )
    if not review.prepared.cleaner.independent:
        show(charts.history_chart(review.rows, review.tag.label))


def show_residuals(review: Review) -> None:
    rows, tag = review.rows, review.tag
    show(charts.residual_trend(rows, tag.unit))
    inputs = {one.name: one.label for one in review.prepared.cleaner.inputs if not one.states}
    left, right = st.columns(2, gap="large", vertical_alignment="bottom")
    with left:
        hint = _("The prediction, or choose an input")
        name = st.selectbox(_("Against"), inputs, index=None, placeholder=hint)
        against = rows.assign(x=review.input(name) if name else rows["predicted"])
        label = inputs[name] if name else _("Predicted {tag}").format(tag=tag.label)
        show(charts.residual_cloud(against, "x", label, tag.unit))
    with right:
        show(charts.residual_histogram(rows, tag.unit))
    _show_bands(review)


def _band_key(review: Review) -> str:
    return f"bands of study {review.record.id}"


def _band_tag(review: Review) -> str:
    """As last chosen for this study, or else its load."""
    key = _band_key(review)
    return st.session_state[key] if key in st.session_state else review.load_tag()


def _show_bands(review: Review) -> None:
    st.subheader(_("Errors by band"))
    labels = {"": _("The prediction"), **review.band_tags()}
    st.session_state[_band_key(review)] = _band_tag(review)
    name = st.selectbox(
        _("Bands of"),
        labels,
        format_func=labels.__getitem__,
        key=_band_key(review),
        persist_state="session",
        width=440,
    )
    bands, label, unit = review.bands(name), review.band_label(name), review.tag.unit
    left, right = st.columns(2, gap="large", vertical_alignment="center")
    with left:
        show(charts.band_chart(bands, label, unit))
    with right:
        show_table(band_table(bands, label, unit))
    st.caption(plain(_(ABOUT_BANDS)))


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
    scores, training = st.container(), st.container()
    with errors_shown():
        model = review.model
        with scores:
            show_table(score_table(model, review.target))
        facts = {plain(name): plain(fact) for name, fact in provenance_facts(model).items()}
        st.table(pd.Series(facts), hide_header=True, border="horizontal")
    with training, errors_shown():
        trace = review.trace
        if trace.curve:
            show(convergence_chart({review.run.name: trace.curve}, height=300))
        if trace.stop:
            st.caption(plain(_(trace.stop)))
        if trace.candidates:
            show_candidates(review)
