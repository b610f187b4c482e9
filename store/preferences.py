"""Settings of the whole plant."""

import json
from typing import Any

from engine.analysis.figures import USUAL_HOURS
from store.database import Database, Transaction

SHIFT_HOURS, BACKUP_SCHEDULE = "shift hours", "backup schedule"


def preference(database: Database, name: str, default: object) -> Any:
    stored = database.value("SELECT max(value) FROM preferences WHERE name = ?", name)
    return json.loads(stored) if stored else default


def save_preference(transaction: Transaction, name: str, value: object) -> None:
    transaction.execute(
        "INSERT OR REPLACE INTO preferences VALUES (?, ?)", [name, json.dumps(value)]
    )


def shift_hours(database: Database) -> list[int]:
    """The hours at which working shifts start."""
    return preference(database, SHIFT_HOURS, list(USUAL_HOURS))
