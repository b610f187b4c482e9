"""The audit trail, as an administrator reads it."""

import pandas as pd

from engine.base.language import _
from stoker.access.people import Person, Role
from stoker.server.workspace import Workspace
from stoker.workbooks.sheets import Book
from store.audit import list_events

_MOST_IN_A_SHEET = 1_000_000


def audit_trail(workspace: Workspace, person: Person, most: int, containing: str) -> pd.DataFrame:
    person.require(Role.ADMINISTRATOR)
    events = list_events(workspace.database, most, containing.strip())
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
