"""What is stored, as the engine's objects. The ones last used stay in memory."""

from collections.abc import Hashable
from datetime import datetime
from functools import lru_cache

import numpy as np

from engine.base.errors import InputError
from engine.base.language import _, language
from engine.data.split import Part
from engine.data.table import Source, Table
from engine.model.model import Model
from engine.model.model_file import load_model
from engine.model.result import Prediction, Results
from engine.study.definition import Delay, Study
from engine.study.preparation import prepare
from engine.study.prepared import Prepared
from engine.study.proposal import Proposal, propose
from stoker.reports.delays import find_delays
from store.blobs import DamagedError
from store.database import Database, GoneError, StorageError
from store.datasets import load_table
from store.runs import load_model_file
from store.sensors import load_version_file
from store.shifts import ShiftRecord, load_shift
from store.studies import StudyRecord, list_studies

_ROWS_OF_A_DAY = 1500


class DamagedModelError(DamagedError):
    def __str__(self) -> str:
        return _(
            "This sensor's stored model is damaged. An engineer can put another version in "
            "service, or an administrator can restore a backup."
        )


class Library:
    """All that is cached here is unchanging, so it never goes stale. Callers must not alter it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.table = lru_cache(4)(self._table)
        self.prepared = lru_cache(4)(self._prepared)
        self._proposals: dict[Hashable, Proposal] = {}
        self.delays = lru_cache(16)(self._delays)
        self.model = lru_cache(32)(self._model)
        self.version = lru_cache(64)(self._version)
        self._short_shift = lru_cache(256)(self._load_shift)
        self._long_shift = lru_cache(8)(self._load_shift)

    def study(self, study_id: int) -> StudyRecord:
        if found := list_studies(self._database, study_id):
            return found[0]
        raise InputError(_("There is no study {number}.").format(number=study_id))

    def _table(self, dataset_id: int) -> Table:
        try:
            return load_table(self._database, dataset_id)
        except DamagedError as error:
            message = _(
                "The stored table of dataset {number} is damaged. Upload the same files again on "
                "the Data page, or ask an administrator to restore a backup."
            )
            raise DamagedError(message.format(number=dataset_id)) from error

    def _prepared(self, dataset_id: int, study: Study) -> Prepared:
        return prepare(self.table(dataset_id), study)

    def proposal(self, dataset_id: int, study: Study) -> Proposal:
        """None of its training rows is a test row, even where exclusions have moved those."""
        table, key = self.table(dataset_id), _proposal_key(dataset_id, study)
        if key not in self._proposals:
            self._proposals[key] = propose(table, study.targets, study.split)
        test = self.prepared(dataset_id, study).part == Part.TEST
        if (self._proposals[key].training & test).any():
            key = key, np.packbits(test).tobytes()
            if key not in self._proposals:
                self._proposals[key] = propose(table, study.targets, study.split, test)
        return self._proposals[key]

    def keep_proposal(self, study_id: int, proposal: Proposal) -> None:
        """One that was made for an upload, before it was stored."""
        self._proposals[_proposal_key(self.study(study_id).dataset_id, proposal.study)] = proposal

    def _delays(self, dataset_id: int, study: Study, target: int) -> list[Delay]:
        return find_delays(self.prepared(dataset_id, study), target)

    def _model(self, run_id: int) -> Model:
        return load_model(Source(f"#{run_id}", load_model_file(self._database, run_id)))

    def _version(self, version_id: int) -> Model:
        try:
            return load_model(Source("", load_version_file(self._database, version_id)))
        except (GoneError, StorageError):
            raise
        except InputError as error:
            raise DamagedModelError from error

    def shift(self, record: ShiftRecord) -> tuple[Table, Results]:
        load = self._short_shift if record.rows <= _ROWS_OF_A_DAY else self._long_shift
        try:
            return load(record.id, record.created)
        except DamagedError as error:
            message = _("The stored shift “{shift}” is damaged. Upload it again, or delete it.")
            raise DamagedError(message.format(shift=record.name)) from error

    def prediction(self, record: ShiftRecord) -> Prediction:
        return Prediction(self.version(record.version_id), *self.shift(record))

    def _load_shift(self, shift_id: int, _created: datetime) -> tuple[Table, Results]:
        """A shift that is uploaded again keeps its id, so its date is part of the key."""
        return load_shift(self._database, shift_id)


def _proposal_key(dataset_id: int, study: Study) -> Hashable:
    return dataset_id, study.targets, study.split, language.get()
