"""The Administration page's tabs for backups and the audit trail."""

from functools import partial

import streamlit as st

from engine.base.formatting import moment, size
from engine.base.language import _
from engine.base.options import build, options_of
from pages.shared.downloads import offer
from pages.shared.forms import ask
from pages.shared.text import confirmed, errors_shown, list_row, plain, show_table
from stoker.access.people import Person
from stoker.administration.audit import audit_trail, audit_workbook
from stoker.administration.storage import backup_folder, why_made
from stoker.server.backups import Schedule
from stoker.web.lifespan import workspace
from stoker.web.routes import BACKUPS

_MOST_EVENTS = 1000
_MOST_BACKUPS = 50


def show_backups(person: Person) -> None:
    backups = workspace().backups
    with st.form("schedule"), st.container(horizontal=True, vertical_alignment="bottom"):
        schedule = {
            name: ask(option, "schedule", getattr(backups.schedule, name))
            for name, option in options_of(Schedule.model_fields).items()
        }
        if st.form_submit_button(_("Save")):
            backups.reschedule(person, build(Schedule, schedule))
            st.toast(_("Saved."))
    if st.button(_("Back up now"), type="primary"):
        with errors_shown(), st.spinner(_("Backing up")):
            backups.make(person)
    st.caption(
        plain(
            _(
                "Backups are in {folder}. Keep a copy on another machine. To put one back, stop "
                "the server and run “stoker restore FILE” (or “python start.py restore FILE”), "
                "with the server's --data-dir if it has one."
            ).format(folder=backup_folder(workspace()))
        )
    )
    for backup in backups.listed()[:_MOST_BACKUPS]:
        name = backup.path.name
        with list_row(moment(backup.made), why_made(backup), size(backup.bytes)):
            st.link_button(_("Download"), f"{BACKUPS}/{name}", icon=":material/download:")
            if confirmed(_("Delete"), _("Nothing depends on it."), name):
                backups.delete(person, name)
                st.rerun()


def show_audit_trail(person: Person) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input(_("Find a person, file or sensor"))
        workbook = partial(audit_workbook, workspace(), person, words)
        offer(_("Download"), workbook, "audit_trail.xlsx")
    events = audit_trail(workspace(), person, _MOST_EVENTS, words)
    if events.empty:
        st.caption(_("There is none yet."))
        return
    show_table(events)
    if len(events) == _MOST_EVENTS:
        st.caption(_("These are the newest {:,}. The download has them all.").format(_MOST_EVENTS))
