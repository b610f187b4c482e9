"""The Administration page's tabs for backups and the audit trail."""

from functools import partial

import streamlit as st

from engine.base.formatting import moment, size
from engine.base.language import _
from engine.base.options import build, options_of
from pages.shared.actions import act, act_if_confirmed
from pages.shared.downloads import offer
from pages.shared.editing import edit
from pages.shared.forms import ask
from pages.shared.text import list_row, plain, say, show_table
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
    reschedule = partial(backups.reschedule, person)
    edit("schedule", _("Backups"), backups.schedule, _ask_schedule, reschedule)

    def back_up() -> None:
        with st.spinner(_("Backing up")):
            if warning := backups.make(person).warning:
                say(warning)

    act(_("Back up now"), back_up, "back up", type="primary")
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
            delete = partial(backups.delete, person, name)
            act_if_confirmed(_("Delete"), _("Nothing depends on it."), delete, name)


def _ask_schedule(schedule: Schedule, key: str) -> Schedule:
    options = options_of(Schedule.model_fields)
    with st.container(horizontal=True):
        return build(Schedule, {name: ask(options[name], key, value) for name, value in schedule})


def show_audit_trail(person: Person) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input(_("Find a person, file or sensor"), key="sought")
        workbook = partial(audit_workbook, workspace(), person, words)
        offer(_("Download"), workbook, "audit_trail.xlsx")
    events = audit_trail(workspace(), person, _MOST_EVENTS, words)
    if events.empty:
        st.caption(_("There is none yet."))
        return
    show_table(events)
    if len(events) == _MOST_EVENTS:
        st.caption(_("These are the newest {:,}. The download has them all.").format(_MOST_EVENTS))
