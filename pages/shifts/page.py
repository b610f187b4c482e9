from functools import partial

import streamlit as st

from engine.base.language import _
from pages.shared.actions import act_if_confirmed
from pages.shared.answers import show_answers
from pages.shared.charts import show
from pages.shared.links import dead_end
from pages.shared.sensor_choice import choose_shift
from pages.shared.text import errors_shown, show_table
from pages.shared.visit import is_engineer, visitor
from pages.shifts.charts import comparison_chart
from stoker.administration.storage import SHIFT, Item, delete
from stoker.reports.figures import compare_shifts
from stoker.sensors.shift_log import ShiftRecord, past_shifts
from stoker.sensors.shifts import stored_answer
from stoker.sensors.versions import SensorRecord
from stoker.web.lifespan import workspace


def remove(sensor: SensorRecord, shift: ShiftRecord) -> None:
    delete(workspace(), visitor(), Item(SHIFT, shift.id, f"{sensor.name} · {shift.name}"))
    st.query_params.pop("shift")


st.title(_("Past shifts"))
sensor, shift = choose_shift(retired_too=True)
if shift is None:
    dead_end(_("This sensor has not predicted a shift yet."), _("Predict a shift"), "predict")

one, several = st.tabs([_("This shift"), _("Compare shifts")], on_change="rerun", key="tab")
if one.open:
    with one:
        with errors_shown():  # A damaged shift can still be deleted.
            show_answers([stored_answer(workspace(), sensor, shift)], shift.files)
        loss = _("It will no longer count towards the sensor's health or retraining.")
        if is_engineer():
            about = "delete shift", shift.id, shift.created
            act_if_confirmed(_("Delete this shift"), loss, partial(remove, sensor, shift), about)
if several.open:
    with several:
        records = {record.id: record for record in past_shifts(workspace(), sensor)}
        chosen = st.multiselect(
            _("Shifts to compare"),
            records,
            list(records)[:3],
            format_func=lambda number: records[number].name,
            max_selections=8,
            placeholder="",
        )
        answers = {records[n].name: stored_answer(workspace(), sensor, records[n]) for n in chosen}
        targets = next(iter(answers.values())).prediction.model.cleaner.targets if answers else ()
        for target, tag in enumerate(targets):
            courses = {
                name: one.prediction.course(one.prediction.estimates[target])
                for name, one in answers.items()
            }
            show(comparison_chart(courses, tag.label))
            show_table(compare_shifts(answers, target))
        st.caption(
            _(
                "Average is of the predictions. Actual is the mean of the measurements, and "
                "Expected is what the model alone gave for those rows."
            )
        )
