"""The audit trail, as an administrator reads it."""

import pandas as pd

from engine.base.language import N_, _
from stoker.access.people import Person, Role
from stoker.server.workspace import Workspace
from stoker.workbooks.sheets import Book
from store.audit import list_events

CREATED_ACCOUNT, CHANGED_ROLE = N_("Created an account"), N_("Changed a role")
"""The subject of these is “name · role”, in every release."""
_MOST_IN_A_SHEET = 1_000_000


def audit_trail(workspace: Workspace, person: Person, most: int, containing: str) -> pd.DataFrame:
    person.require(Role.ADMINISTRATOR)
    events = list_events(workspace.database, most, containing.strip())
    with_role = events["action"].isin((CREATED_ACCOUNT, CHANGED_ROLE))
    events.loc[with_role, "subject"] = events["subject"][with_role].map(_with_role_label)
    return pd.DataFrame(
        {
            _("When"): events["created"].dt.floor("s"),
            _("Who"): events["who"].replace("", _("At the server")),
            _("Did"): events["action"].map(_),
            _("What"): events["subject"],
        }
    )


def audit_workbook(workspace: Workspace, person: Person, containing: str) -> bytes:
    book = Book()
    book.table(_("Audit trail"), audit_trail(workspace, person, _MOST_IN_A_SHEET, containing))
    return book.save()


def _with_role_label(subject: str) -> str:
    name, dot, role = subject.rpartition(" · ")
    return name + dot + Role(role).label
