"""Navigation and the server's lifespan. Start it with `stoker serve` or `streamlit run app.py`."""

import streamlit as st

from engine.language import _
from pages.shared.language import show_language_switch, speak
from pages.shared.links import PAGES, path
from pages.shared.text import errors_shown
from stoker.api import ROUTES
from stoker.server import lifespan


def main() -> None:
    # A Material icon here would be fetched from the internet.
    st.set_page_config(page_icon="🔥", layout="wide", initial_sidebar_state=240)
    st.logo(str(path("shared/logo", ".svg")), size="large")
    speak()
    sections: dict[str, list[st.Page]] = {}
    for name, page in PAGES.items():
        sections.setdefault(page.section and _(page.section), []).append(
            st.Page(path(name), title=_(page.title), icon=page.icon, default=name == "home")
        )
    current = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{current.title} · Stoker")
    show_language_switch()
    with errors_shown():
        current.run()


app = st.App(main, lifespan=lifespan, routes=ROUTES)
