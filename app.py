"""Navigation and the server's lifespan. Start it with `stoker serve` or `streamlit run app.py`."""

from contextlib import suppress

import streamlit as st
from starlette.middleware import Middleware

from engine.base.language import _
from pages.shared.actions import report_clicks
from pages.shared.editing import report_unsaved
from pages.shared.language import set_language, show_language_switch
from pages.shared.links import PAGES, may_open, path
from pages.shared.streamlit_parts import adjust_streamlit
from pages.shared.text import PageEnd, errors_shown, show_news
from pages.shared.visit import show_account, visitor
from stoker.administration.storage import worry
from stoker.web.gate import Gate
from stoker.web.lifespan import lifespan, workspace
from stoker.web.routes import ERROR_HANDLERS, ROUTES


def main() -> None:
    # A Material icon here would be fetched from the internet.
    st.set_page_config(page_icon="🔥", layout="wide", initial_sidebar_state=240)
    logo, on_paper = (str(path("shared", name)) for name in ("logo.svg", "logo_on_paper.svg"))
    st.logo(logo, size="large", icon_image=on_paper)
    set_language()
    sections: dict[str, list[st.Page]] = {}
    for name, page in PAGES.items():
        sections.setdefault(page.section and _(page.section), []).append(
            st.Page(
                path(name),
                title=_(page.title),
                icon=page.icon,
                url_path=name,
                default=name == "home",
                visibility="visible" if may_open(name) else "hidden",
            )
        )
    current = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{current.title} · Stoker")
    show_language_switch()
    show_account(visitor())
    adjust_streamlit()
    news = show_news(worry(workspace()))
    with suppress(PageEnd), errors_shown():
        if current.url_path:  # Home sends each role to its own start.
            visitor().require(PAGES[current.url_path].role)
        current.run()
    report_unsaved(news)
    report_clicks()


app = st.App(
    main,
    lifespan=lifespan,
    routes=ROUTES,
    middleware=[Middleware(Gate)],
    exception_handlers=ERROR_HANDLERS,
)
