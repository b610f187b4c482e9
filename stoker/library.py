"""What is stored, as the engine's objects. The ones last used stay in memory."""

from functools import lru_cache

from engine.errors import InputError
from engine.language import _
from engine.model import Model
from engine.model_file import load_model
from engine.preparation import Prepared, prepare
from engine.proposal import Proposal, propose
from engine.split import Split
from engine.study import Delay, Study
from engine.table import Source, Table
from stoker.delays import find_delays
from store.database import Database
from store.datasets import load_table
from store.runs import load_model_file
from store.studies import StudyRecord, list_studies


class Library:
    """All that is cached here is unchanging, so it never goes stale. Callers must not alter it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.table = lru_cache(4)(self._table)
        self.prepared = lru_cache(4)(self._prepared)
        self.proposal = lru_cache(16)(self._proposal)
        self.delays = lru_cache(16)(self._delays)
        self.model = lru_cache(32)(self._model)

    def study(self, study_id: int) -> StudyRecord:
        if found := list_studies(self._database, study_id):
            return found[0]
        raise InputError(_("There is no study {number}.").format(number=study_id))

    def _table(self, dataset_id: int) -> Table:
        return load_table(self._database, dataset_id)

    def _prepared(self, dataset_id: int, study: Study) -> Prepared:
        return prepare(self.table(dataset_id), study)

    def _proposal(self, dataset_id: int, targets: tuple[str, ...], split: Split) -> Proposal:
        return propose(self.table(dataset_id), targets, split)

    def _delays(self, dataset_id: int, study: Study, target: int) -> list[Delay]:
        return find_delays(self.prepared(dataset_id, study), target)

    def _model(self, run_id: int) -> Model:
        return load_model(Source(f"#{run_id}", load_model_file(self._database, run_id)))
