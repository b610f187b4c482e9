"""The seeds that an unfinished job has finished, for when it starts again."""

from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from engine.model.archive import pack, unpack
from engine.training.trial import Trial
from store.blobs import DamagedError
from store.database import Database


def add_seed(database: Database, job_id: int, task: int, attempt: Trial) -> None:
    arrays: dict[str, Any] = {}
    content = pack(_adapter().dump_python(attempt, mode="json", context=arrays), arrays)
    with database.transaction() as transaction:
        query = "INSERT INTO seeds SELECT id, ?, ? FROM jobs WHERE id = ? AND state = 'running'"
        transaction.execute(query, [task, transaction.keep(content), job_id])


def seeds_of(database: Database, job_id: int) -> dict[int, Trial]:
    attempts = {}
    for task, name in database.rows("SELECT task, attempt FROM seeds WHERE job_id = ?", job_id):
        # One that is damaged, or that another release wrote, is trained again.
        with suppress(DamagedError, ValidationError):
            description, arrays = unpack(database.files.get(name))
            attempts[task] = _adapter().validate_python(description, context=arrays)
    return attempts


@cache
def _adapter() -> TypeAdapter[Trial]:
    return TypeAdapter(Trial)
