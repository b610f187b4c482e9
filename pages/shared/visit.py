"""Who is looking at the page."""

from collections.abc import Callable
from html import escape

import streamlit as st

from engine.base.language import _
from stoker.access.people import Person, Role
from stoker.web.forms import ACCOUNT
from stoker.web.lifespan import workspace


def visitor() -> Person:
    """Looked up at every call, so that a change of role holds at once."""
    if not (person := workspace().directory.visitor(st.context.cookies)):
        st.html("<script>location.reload()</script>", unsafe_allow_javascript=True)
        st.stop()
    return person


def is_engineer() -> bool:
    return visitor().may(Role.ENGINEER)


def while_allowed(make: Callable[[], bytes]) -> Callable[[], bytes]:
    """Check the role again on download: the click reruns no page, and the role may be gone."""
    role, cookies = visitor().role, dict(st.context.cookies)

    def checked() -> bytes:
        (workspace().directory.visitor(cookies) or Person("", Role.OPERATOR)).require(role)
        return make()

    return checked


def show_account(person: Person) -> None:
    if person.account_id is not None:
        text = escape(_("{name}: account, sign out").format(name=person.name))
        st.sidebar.html(f'<a href="{ACCOUNT}" style="color: inherit; font-size: 0.9rem">{text}</a>')
