"""The tabs of the Sensors page, apart from its set-up form."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.analysis.health import ALARM
from engine.base.formatting import moment, titled
from engine.base.language import _
from pages.shared.actions import act
from pages.shared.charts import add_dots, show, time_figure
from pages.shared.downloads import offer
from pages.shared.job_board import show_active_jobs
from pages.shared.links import next_step
from pages.shared.promotion import ask_who
from pages.shared.sensor_choice import show_health_badge
from pages.shared.text import errors_shown, list_row, plain, show_table
from pages.shared.visit import visitor
from stoker.reports import palette
from stoker.reports.summaries import metrics_table
from stoker.sensors import versions
from stoker.sensors.challenge import Comparison, challenger_notes, compare_challenger
from stoker.sensors.health import health_of, what_to_do
from stoker.sensors.retraining import retrain
from stoker.sensors.versions import SensorRecord, model_of
from stoker.web.lifespan import workspace


def show_health(sensor: SensorRecord) -> None:
    model, healths = model_of(workspace(), sensor), health_of(workspace(), sensor)
    if not healths:
        st.info(_("This version has not predicted a shift yet, so there is no evidence of drift."))
    for target, health in enumerate(healths):
        tag = model.cleaner.targets[target]
        with st.container(horizontal=True, wrap=False):
            show_health_badge(health)
            st.write(f"**{plain(tag.name)}**: {plain(health.evidence)} {plain(what_to_do(health))}")
        show(drift_chart(health.periods, tag.unit, model.usual_error(target)))

    st.subheader(_("Retrain"))
    study_id = versions.challenger_study(workspace(), sensor)
    with errors_shown():  # A damaged challenger must not keep anyone from training another.
        for note in challenger_notes(workspace(), study_id) if study_id else ():
            st.warning(plain(note))
        if study_id and show_active_jobs(study_id):
            return
        if study_id and (comparison := compare_challenger(workspace(), sensor, study_id)):
            _show_comparison(sensor, study_id, comparison)
        elif study_id:
            st.warning(_("The last challenger was cancelled or failed."))
    st.caption(
        _(
            "A challenger learns from the model's history and the stored shifts. The newest 30% of "
            "the stored rows are kept back, to compare the two on rows that neither has seen."
        )
    )
    about = "retrain", sensor.version.id, study_id
    act(
        _("Retrain with the stored shifts"), partial(retrain, workspace(), visitor(), sensor), about
    )


def _show_comparison(sensor: SensorRecord, study_id: int, comparison: Comparison) -> None:
    (st.success if comparison.won else st.info)(plain(comparison.sentence))
    if comparison.warning:
        st.warning(plain(comparison.warning))
    targets = model_of(workspace(), sensor).cleaner.targets
    for tag, scores in zip(targets, comparison.scores, strict=False):
        names = (_("In service"), _("Challenger"))
        show_table(metrics_table(tag.name, zip(names, scores, strict=True), tag.unit))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        who = ask_who("challenger-who")
        run_id, why = comparison.run.id, comparison.sentence
        act(
            _("Put the challenger in service"),
            partial(versions.promote_run, workspace(), run_id, who, sensor.name, why, sensor),
            ("promote", run_id, sensor.standing),
            type="primary" if comparison.won else "secondary",
        )
        next_step(
            _("Look at it first"), "model", "secondary", study=study_id, run=comparison.run.id
        )


def show_versions(sensor: SensorRecord) -> None:
    who = ask_who("versions-who")
    label = _("Put in service") if sensor.retired else _("Roll back to this")
    for number, version in reversed(list(enumerate(sensor.versions, start=1))):
        title = _("Version {number}").format(number=number)
        with list_row(title, _(version.method), moment(version.created), version.who, version.why):
            if not version.digest:
                st.badge(_("Deleted"), color="gray")
                continue
            if version == sensor.version and not sensor.retired:
                st.badge(_("In service"), color="green")
            else:
                roll_back = partial(versions.roll_back, workspace(), who, sensor, version)
                act(label, roll_back, ("roll back", version.id, sensor.standing), size="small")
            file = partial(versions.version_file, workspace(), version)
            name = f"{sensor.name} v{number}.stoker"
            offer(_("Export"), file, name, key=f"export-{version.id}", size="small")
    hint = _("Its versions and shifts are kept, and it can be put in service again.")
    if not sensor.retired:
        with st.popover(_("Take out of service")):
            st.write(hint)
            retire = partial(versions.retire, workspace(), who, sensor)
            act(_("Stop predicting with it"), retire, ("retire", sensor.standing), type="primary")


def drift_chart(periods: pd.DataFrame, unit: str, usual_error: float) -> go.Figure:
    """The mean error of each period; with none measured, the share of unfamiliar rows."""
    periods = periods.set_index("end")
    if periods["bias"].isna().all():
        chart = time_figure(periods.index, _("Unfamiliar rows (%)"), 260)
        add_dots(chart, 100 * periods["unfamiliar"], "", palette.CAUTION, 9)
        return chart.update_yaxes(range=[-5, 105])
    chart = time_figure(periods.index, titled(_("Measured − predicted"), unit), 260)
    if len(periods) == 1:  # A lone time would get an axis of milliseconds.
        chart.update_xaxes(tickvals=periods.index)
    chart.add_hrect(
        -usual_error,
        usual_error,
        fillcolor=palette.BAND,
        opacity=0.3,
        line_width=0,
        layer="below",
        name=_("Usual error"),
        showlegend=True,
    )
    lasting = periods["cusum"] > ALARM
    add_dots(chart, periods["bias"][~lasting], _("Mean of a shift"), palette.MEASURED, 9)
    add_dots(chart, periods["bias"][lasting], _("Lasting bias"), palette.ALARM, 11, "diamond")
    return chart.update_layout(showlegend=True)
