"""Who did what. An event is written in the transaction of its deed, and is never changed."""

from datetime import datetime
from typing import Any

import pandas as pd

from store.database import Database, Transaction

Event = tuple[Any, ...]
_ALL = "SELECT created, who, action, subject FROM events ORDER BY id"


def record(transaction: Transaction, who: str, action: str, subject: str) -> None:
    """The action is an untranslated phrase, so that each reader sees it in their language."""
    transaction.execute(
        "INSERT INTO events (created, who, action, subject) VALUES (?, ?, ?, ?)",
        [datetime.now(), who, action, subject],
    )


def all_events(database: Database) -> list[Event]:
    return database.rows(_ALL)


def merge_events(transaction: Transaction, events: list[Event]) -> None:
    """Those that the trail lacks go after its own, with their dates and in their order."""
    known = set(transaction.execute(_ALL).fetchall())
    if new := [event for event in events if event not in known]:
        transaction.execute(
            "INSERT INTO events (created, who, action, subject) "
            "SELECT unnest(?), unnest(?), unnest(?), unnest(?)",
            [list(column) for column in zip(*new, strict=True)],
        )


def list_events(database: Database, most: int, containing: str = "") -> pd.DataFrame:
    """Newest first."""
    return database.frame(
        """
        SELECT created, who, action, subject FROM events
        WHERE contains(lower(who || ' ' || subject), lower(?)) ORDER BY id DESC LIMIT ?
        """,
        containing,
        most,
    )
