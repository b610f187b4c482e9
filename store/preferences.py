"""Settings of the whole plant."""

import json

from engine.service.report import USUAL_HOURS
from store.database import Database


def shift_hours(database: Database) -> list[int]:
    """The hours at which working shifts start."""
    stored = database.value("SELECT max(value) FROM preferences WHERE name = 'shift hours'")
    return json.loads(stored) if stored else list(USUAL_HOURS)


def save_shift_hours(database: Database, hours: list[int]) -> None:
    with database.transaction() as cursor:
        query = "INSERT OR REPLACE INTO preferences VALUES ('shift hours', ?)"
        cursor.execute(query, [json.dumps(sorted(hours))])
