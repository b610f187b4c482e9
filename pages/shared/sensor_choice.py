"""The sensor that a page is about, and its health at a glance."""

from typing import Literal, NoReturn

import streamlit as st

from engine.analysis.health import Health, HealthState
from engine.base.language import _
from pages.shared.links import dead_end, linked_choice
from pages.shared.text import plain
from stoker.sensors.shift_log import ShiftRecord, past_shifts
from stoker.sensors.versions import SensorRecord, sound_and_damaged
from stoker.server.library import DamagedModelError
from stoker.studies.records import all_studies
from stoker.web.lifespan import workspace

_COLOURS: dict[HealthState, Literal["green", "gray", "orange", "red"]] = {
    HealthState.HEALTHY: "green",
    HealthState.UNVERIFIED: "gray",
    HealthState.BIASED: "orange",
    HealthState.RETRAIN: "red",
}


def sound_sensors(retired_too: bool = False) -> list[SensorRecord]:
    sound, damaged = sound_and_damaged(workspace(), retired_too)
    for sensor in damaged:
        st.error(plain(f"{sensor.name}: {DamagedModelError()}"))
    return sound


def no_sensor_yet() -> NoReturn:
    message = _("No sensor is in service yet. An engineer puts one in from the Model page.")
    if any(record.has_runs for record in all_studies(workspace())):
        dead_end(message, _("Go to Model"), "model")
    dead_end(message, _("Go to the start"), "home")


def sensors_in_service(retired_too: bool = False) -> list[SensorRecord]:
    if not (sensors := sound_sensors(retired_too)):
        no_sensor_yet()
    return sensors


def choose_sensor(sensors: list[SensorRecord]) -> SensorRecord:
    names = {
        one.id: _("{sensor} (out of service)").format(sensor=one.name) if one.retired else one.name
        for one in sensors
    }
    chosen = linked_choice("sensor", _("Sensor"), names, sticky=True)
    return next(sensor for sensor in sensors if sensor.id == chosen)


def choose_shift(retired_too: bool = False) -> tuple[SensorRecord, ShiftRecord | None]:
    sensors = sensors_in_service(retired_too)
    with st.container(horizontal=True):
        sensor = choose_sensor(sensors)
        shifts = {shift.id: shift for shift in past_shifts(workspace(), sensor)}
        names = {number: shift.name for number, shift in shifts.items()}
        return sensor, shifts[linked_choice("shift", _("Shift"), names)] if shifts else None


def show_health_badge(health: Health | None) -> None:
    if health is None:
        st.badge(_("Not judged yet"), color="gray")
    elif health.doubtful:
        st.badge(_("Watch"), color="orange")
    else:
        st.badge(health.state.label, color=_COLOURS[health.state])
