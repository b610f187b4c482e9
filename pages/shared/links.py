"""The pages, and the study or run that a page is about. Both live in the address."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, NoReturn

import streamlit as st

from engine.base.language import N_, _
from pages.shared.text import PageEnd, plain, say
from pages.shared.visit import visitor
from stoker.access.people import Role
from stoker.studies.leaderboard import RunRecord, ranking
from stoker.studies.records import StudyRecord, all_studies
from stoker.web.lifespan import workspace


class PageEntry(NamedTuple):
    section: str
    title: str
    icon: str
    role: Role = Role.ENGINEER


PAGES = {
    "home": PageEntry("", N_("Home"), ":material/home:"),
    "overview": PageEntry(N_("Operate"), N_("Overview"), ":material/dashboard:", Role.OPERATOR),
    "predict": PageEntry(N_("Operate"), N_("Predict"), ":material/bolt:", Role.OPERATOR),
    "shifts": PageEntry(N_("Operate"), N_("Past shifts"), ":material/history:", Role.OPERATOR),
    "what_if": PageEntry(N_("Operate"), N_("What if"), ":material/tune:", Role.OPERATOR),
    "data": PageEntry(N_("Build"), N_("Data"), ":material/upload_file:"),
    "clean": PageEntry(N_("Build"), N_("Clean"), ":material/filter_alt:"),
    "train": PageEntry(N_("Build"), N_("Train"), ":material/model_training:"),
    "leaderboard": PageEntry(N_("Build"), N_("Leaderboard"), ":material/leaderboard:"),
    "model": PageEntry(N_("Build"), N_("Model"), ":material/monitoring:"),
    "sensors": PageEntry(N_("Build"), N_("Sensors"), ":material/sensors:"),
    "storage": PageEntry(N_("Manage"), N_("Storage"), ":material/database:"),
    "administration": PageEntry(
        N_("Manage"), N_("Administration"), ":material/shield_person:", Role.ADMINISTRATOR
    ),
}

# Choosing another study drops the run, and so on.
_WITHIN = {"study": ("run", "target"), "sensor": ("shift",)}


def path(folder: str, file: str = "page.py") -> Path:
    return Path(__file__).resolve().parents[1] / folder / file


def may_open(page: str) -> bool:
    return visitor().may(PAGES[page].role)


def go_to(page: str, **about: int) -> NoReturn:
    st.switch_page(path(page), query_params={name: str(value) for name, value in about.items()})


def next_step(
    label: str, page: str, kind: Literal["primary", "secondary"] = "primary", **about: int
) -> None:
    """Not offered to someone whose role keeps them from that page."""
    arrow = ":material/arrow_forward:"
    if may_open(page) and st.button(label, type=kind, icon=arrow, icon_position="right"):
        go_to(page, **about)


def dead_end(message: str, label: str, page: str, **about: int) -> NoReturn:
    """There is nothing to show yet: say where to go instead."""
    st.info(plain(message), icon=":material/info:")
    next_step(label, page, "primary", **about)
    raise PageEnd


def linked_choice(name: str, label: str, options: Mapping[int, str], sticky: bool = False) -> int:
    """A choice that the address holds as `?name=`, so that it survives a reload.

    If the address names none, a sticky choice stays as it was last made, on any page.
    """
    asked, key = st.query_params.get(name), f"{name}-choice"
    by_text = {str(number): number for number in options}
    if asked and asked not in by_text:
        # Rerun, so that a click meant for the deleted item does not act on the one shown instead.
        del st.query_params[name]
        say(_("What you asked for is not here, or has been deleted. This is shown instead."))
        st.rerun()
    chosen = by_text.get(asked or st.session_state.get(f"last {name}", ""), next(iter(options)))
    if sticky:
        st.session_state[f"last {name}"] = str(chosen)

    def follow() -> None:
        st.query_params[name] = str(st.session_state[key])
        for inner in _WITHIN.get(name, ()):
            st.query_params.pop(inner, None)
            st.session_state.pop(f"last {inner}", None)

    st.session_state[key] = chosen
    st.selectbox(label, list(options), format_func=options.__getitem__, key=key, on_change=follow)
    if asked != str(chosen):
        st.query_params[name] = str(chosen)
    return chosen


def current_study(title: str) -> StudyRecord:
    """Draws the page's title, with the choice of study beside it."""
    header = st.container(horizontal=True, vertical_alignment="bottom")
    header.title(title, width="stretch")
    records = {record.id: record for record in all_studies(workspace())}
    if not records:
        dead_end(_("There is no study yet. Start by uploading history."), _("Upload data"), "data")
    names = {number: record.name for number, record in records.items()}
    with header, st.container(width=440):
        return records[linked_choice("study", _("Study"), names, sticky=True)]


def runs_of(record: StudyRecord) -> list[RunRecord]:
    if runs := ranking(workspace(), record.id):
        return runs
    dead_end(
        _("This study has no finished run yet."), _("Go to training"), "train", study=record.id
    )


def choose_target(record: StudyRecord) -> int:
    targets = record.study.targets
    if len(targets) == 1:
        return 0
    return linked_choice("target", _("Target"), dict(enumerate(targets)), sticky=True)
