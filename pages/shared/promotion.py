"""Asking who puts a model in service, under what name and why."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from engine.base.language import _
from pages.shared.actions import act, fresh_key
from pages.shared.links import go_to
from pages.shared.visit import visitor
from stoker.access.people import Person


def ask_who(key: str) -> Person:
    """The person signed in or, on a server without accounts, the name that they type."""
    if (person := visitor()).account_id is not None:
        return person
    who = st.text_input(_("Your name, for the record"), st.session_state.get("who", ""), key=key)
    st.session_state["who"] = who
    return replace(person, name=who.strip())


def ask_promotion(key: str, name: str, promote: Callable[[Person, str, str], int]) -> None:
    with st.form(f"form {fresh_key(key)}", border=False):
        hint = _("The name that operators will see. An existing name gets a new version.")
        name = st.text_input(_("Sensor name"), name, help=hint)
        person, why = ask_who(f"{key}-who"), st.text_input(_("Why"))

        def confirm() -> None:
            go_to("sensors", sensor=promote(person, name, why))

        act(_("Confirm"), confirm, key, button=st.form_submit_button, type="primary")
