"""What was found in a study or a run."""

from collections.abc import Sequence

import streamlit as st

from engine.analysis.findings import Finding
from engine.base.language import _
from pages.shared.text import plain, show_table
from stoker.reports.summaries import candidates_table
from stoker.studies.review import Review


def show_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        st.warning(plain(finding.advice), title=plain(finding.title))


def show_candidates(review: Review) -> None:
    table = candidates_table(review.model, review.trace, review.target)
    st.caption(
        _(
            "Auto races straight-line fits (ridge, PLS), networks and decision trees (boosting), "
            "and averages the best. The shares come from several periods, not only the validation "
            "rows, so one member may beat the blend here."
        )
    )
    share = st.column_config.ProgressColumn(
        min_value=0, max_value=100, format="%.0f%%", color="primary"
    )
    show_table(table, column_config={table.columns[1]: share})
