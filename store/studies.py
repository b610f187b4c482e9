"""Studies. One that has a run, or a job on its way to one, is frozen."""

from dataclasses import dataclass
from datetime import datetime

from engine.base.errors import InputError
from engine.base.language import _
from engine.study.definition import Study
from store.database import ChangedError, Database, Transaction, one_row

_FROZEN = "studies.id IN (SELECT study_id FROM jobs WHERE state NOT IN ('failed', 'cancelled'))"


@dataclass(frozen=True)
class StudyRecord:
    id: int
    dataset_id: int
    files: tuple[str, ...]
    study: Study
    frozen: bool
    has_runs: bool

    @property
    def name(self) -> str:
        more = f" +{len(self.files) - 1}" if self.files[1:] else ""
        return f"{self.id} · {', '.join(self.study.targets)} · {self.files[0]}{more}"


def add_study(transaction: Transaction, dataset_id: int, study: Study) -> int:
    query = (
        "INSERT INTO studies (dataset_id, definition, created) "
        "SELECT id, ?, ? FROM datasets WHERE id = ? RETURNING id"
    )
    return one_row(transaction, query, study.model_dump_json(), datetime.now(), dataset_id)[0]


def ensure_study(transaction: Transaction, dataset_id: int, study: Study) -> int:
    """An equal one if there is one, as after a double click."""
    query = "SELECT max(id) FROM studies WHERE dataset_id = ? AND definition = ?"
    (known,) = one_row(transaction, query, dataset_id, study.model_dump_json())
    return known or add_study(transaction, dataset_id, study)


def check_unchanged(transaction: Transaction, record: StudyRecord) -> None:
    (stored,) = one_row(transaction, "SELECT definition FROM studies WHERE id = ?", record.id)
    if Study.model_validate_json(stored) != record.study:
        raise ChangedError


def update_study(transaction: Transaction, record: StudyRecord, study: Study) -> None:
    check_unchanged(transaction, record)
    revised = transaction.execute(
        f"UPDATE studies SET definition = ? WHERE id = ? AND NOT {_FROZEN}",
        [study.model_dump_json(), record.id],
    ).fetchone()
    if revised != (1,):
        raise InputError(_("This study has runs, so it can no longer change. Make a copy of it."))
    # What a failed job had finished was for the study as it stood.
    query = "DELETE FROM seeds WHERE job_id IN (SELECT id FROM jobs WHERE study_id = ?)"
    transaction.execute(query, [record.id])


def list_studies(database: Database, study_id: int | None = None) -> list[StudyRecord]:
    """Newest first; all, or the one with this id."""
    rows = database.rows(
        f"""
        SELECT studies.id, dataset_id, files, definition, {_FROZEN},
            studies.id IN (SELECT study_id FROM jobs WHERE state = 'done')
        FROM studies JOIN datasets ON datasets.id = dataset_id
        WHERE studies.id = coalesce(?, studies.id) ORDER BY studies.id DESC
        """,
        study_id,
    )
    return [
        StudyRecord(number, dataset_id, tuple(files), Study.model_validate_json(text), *flags)
        for number, dataset_id, files, text, *flags in rows
    ]
