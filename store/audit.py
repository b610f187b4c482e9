"""Who did what. An event is written in the transaction of its deed, and is never changed."""

from datetime import datetime

import pandas as pd

from store.database import Database, Transaction


def record(transaction: Transaction, who: str, action: str, subject: str) -> None:
    """The action is an untranslated phrase, so that each reader sees it in their language."""
    transaction.execute(
        "INSERT INTO events (created, who, action, subject) VALUES (?, ?, ?, ?)",
        [datetime.now(), who, action, subject],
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
