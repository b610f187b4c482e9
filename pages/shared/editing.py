"""Editing something that another window may change meanwhile."""

import streamlit as st

from engine.base.language import _


def widget_key(slot: str, stored: object) -> str:
    """A key for widgets, which changes when someone else changes what they edit.

    So a stale window shows the new values, and cannot put its old ones back.
    """
    known, number = st.session_state.get(f"seen {slot}", ([stored], 0))
    if stored not in known:
        number += 1
        st.toast(_("This was changed in another window. You now see it as it is."), duration="long")
    st.session_state[f"seen {slot}"] = [stored], number
    return f"{slot}-{number}"


def expect(slot: str, value: object) -> None:
    """Mark `value` as this window's own before saving it: a second click may stop the script."""
    st.session_state[f"seen {slot}"][0].append(value)
