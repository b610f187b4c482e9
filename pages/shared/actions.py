"""Buttons that change something. Each acts once, and only on what was on the screen."""

from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import streamlit as st

from engine.base.errors import InputError
from engine.base.language import _
from pages.shared.text import plain, show_error
from stoker.web.session import this_session

_PREFIX = "act"


def mark(subject: object) -> str:
    """A short name for a value, to go in a widget's key."""
    return sha256(ascii(subject).encode()).hexdigest()[:16]


def act(
    label: str,
    deed: Callable[[], object],
    about: object,
    done: str = "",
    button: Callable[..., bool] = st.button,
    **options: Any,
) -> None:
    """Do the deed when the button is pressed, and draw the page again.

    `about` tells it from every other button, and holds whatever the person must have seen. The key
    changes with that and with each deed, so a stale or repeated click finds no button.
    """
    if button(label, key=fresh_key(about), **options):
        _times()[mark(about)] += 1  # First, since the deed may leave the page.
        try:
            deed()
        except InputError as error:
            _times()[mark(about)] -= 1
            this_session().pressed.clear()
            show_error(error)
        else:
            st.session_state["done"] = done
            st.rerun()


def fresh_key(about: object) -> str:
    """Widgets with it in their keys are cleared once the deed is done, and not if it is refused."""
    return f"{_PREFIX}-{mark(about)}-{_times()[mark(about)]}"


def act_if_confirmed(
    label: str, consequence: str, deed: Callable[[], object], about: object, done: str = ""
) -> None:
    """A delete button that asks first."""
    final = _("This cannot be undone.")
    with st.popover(label, icon=":material/delete:", key=f"ask {fresh_key(about)}"):
        st.write(plain(f"{consequence} {final}"))
        act(_("Delete it"), deed, about, done, type="primary")


def report_clicks() -> None:
    """Call once the page is drawn: a click that has done nothing by now has lost its button."""
    if done := st.session_state.pop("done", ""):
        st.toast(plain(done), icon=":material/check_circle:", duration="long")
    for key in this_session().pressed:
        prefix, *rest = str(key).split("-")
        if prefix == _PREFIX and int(rest[1]) >= _times()[rest[0]]:
            message = _(
                "Your click did nothing, because this was changed in another window. Look at it "
                "as it is now, and try again."
            )
            st.toast(message, icon=":material/warning:", duration="infinite")


def _times() -> Counter[str]:
    return st.session_state.setdefault("times done", Counter())
