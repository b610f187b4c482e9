"""Who is looking at the page."""

import streamlit as st

from engine.language import _
from pages.shared.text import plain
from stoker.access.people import Person, Role
from stoker.server import workspace
from stoker.web.forms import ACCOUNT

# Once a sign-in has ended, the server answers 401, and a reload leads to the sign-in page.
_RELOAD_WHEN_REFUSED = """<script>
window.stokerWatch ??= new PerformanceObserver((seen) => {
  if (seen.getEntries().some((entry) => entry.responseStatus === 401)) location.reload();
});
window.stokerWatch.observe({ type: "resource" });
</script>"""


def visitor() -> Person:
    """Looked up at every call, so that a change of role holds at once."""
    if not (person := workspace().directory.visitor(st.context.cookies)):
        st.html("<script>location.reload()</script>", unsafe_allow_javascript=True)
        st.stop()
    return person


def is_engineer() -> bool:
    return visitor().may(Role.ENGINEER)


def show_account(person: Person) -> None:
    with st.sidebar:
        if person.account_id is not None:
            link = f'<a href="{ACCOUNT}" style="color: inherit">{_("Account and sign-out")}</a>'
            st.caption(plain(f"{person.name} · {person.role.label}"))
            st.html(link + _RELOAD_WHEN_REFUSED, unsafe_allow_javascript=True)
        else:
            st.html(_RELOAD_WHEN_REFUSED, unsafe_allow_javascript=True)
