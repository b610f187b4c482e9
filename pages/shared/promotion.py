"""Asking who puts a model in service, under what name and why."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from engine.base.language import _
from pages.shared.actions import act
from pages.shared.links import go_to
from pages.shared.visit import visitor
from stoker.access.people import Person
from stoker.sensors.versions import all_sensors
from stoker.web.lifespan import workspace


def ask_who(key: str) -> Person:
    """The person signed in or, on a server without accounts, the name that they type."""
    if (person := visitor()).account_id is not None:
        return person
    who = st.text_input(_("Your name, for the record"), st.session_state.get("who", ""), key=key)
    st.session_state["who"] = who
    return replace(person, name=who.strip())


def ask_promotion(key: str, name: str, promote: Callable[[Person, str, str], int]) -> None:
    standings = [sensor.standing for sensor in all_sensors(workspace(), retired_too=True)]
    with st.form(key, border=False):
        hint = _("The name that operators will see. An existing name gets a new version.")
        name = st.text_input(_("Sensor name"), name, key=f"{key}-name", help=hint)
        person, why = ask_who(f"{key}-who"), st.text_input(_("Why"), key=f"{key}-why")

        def confirm() -> None:
            go_to("sensors", sensor=promote(person, name, why))

        act(_("Confirm"), confirm, (key, standings), button=st.form_submit_button, type="primary")
