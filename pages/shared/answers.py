"""Predicted shifts, as the operator reads them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from engine.analysis.figures import Answer
from engine.base.language import _
from pages.shared.charts import show
from pages.shared.downloads import named_after, offer
from pages.shared.shift_chart import shift_chart
from pages.shared.text import plain, show_table
from stoker.reports import shift_summaries as words
from stoker.sensors.shift_log import start_hours
from stoker.web.lifespan import workspace
from stoker.workbooks.result import result_csv, result_workbook


def show_answers(answers: Sequence[Answer], files: Sequence[str]) -> None:
    workbook = partial(result_workbook, answers, files, start_hours(workspace()))
    for number, answer in enumerate(answers):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(answer.name), anchor=False, width="stretch")
            csv = partial(result_csv, answer.prediction)
            offer(
                _("CSV"),
                csv,
                named_after(files[0], f"_{answer.name}.csv"),
                key=f"csv-{number}",
                icon=None,
            )
            if not number:
                name = named_after(files[0], "_result.xlsx")
                offer(_("Download workbook"), workbook, name, type="primary")
        _show_answer(answer, number)


def _show_answer(answer: Answer, number: int) -> None:
    prediction = answer.prediction
    reliable, statement = words.trust_statement(prediction)
    statement = f"{statement} {answer.warning}"
    if reliable and not answer.warning:
        st.success(plain(statement), icon=":material/verified:")
    else:
        st.warning(plain(statement), icon=":material/warning:")
    for target, estimate in enumerate(prediction.estimates):
        if np.isnan(estimate.predicted).all():
            continue
        course, alarm = prediction.course(estimate), answer.setup.alarm(estimate.tag.name)
        sentences = (
            words.level_statement(prediction, estimate),
            words.alarm_statement(prediction, estimate, alarm),
            words.accuracy_statement(estimate),
        )
        st.write(f"**{plain(estimate.tag.name)}**: {plain(' '.join(sentences))}")
        chart = shift_chart(course, estimate.tag.label, alarm, prediction.model.cleaner.independent)
        show(chart, key=f"shift-{number}-{target}")
    reasons = words.reason_counts(prediction)
    if len(reasons):
        show_table(reasons, height=min(250, 37 + 35 * len(reasons)))
    for estimate in prediction.estimates:
        if len(errors := words.errors_table(prediction, estimate)):
            with st.expander(
                plain(_("Errors against the measured {tag}").format(tag=estimate.tag.name))
            ):
                show_table(errors)
