"""Everything that a running server holds: the database, the workers and the queue."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from joblib import cpu_count

from engine.errors import InputError
from engine.language import _, in_this_language
from engine.reading import Remembered, read_shift, read_table
from engine.study import Study
from engine.table import ReadOptions, Source, Table
from stoker.jobs import JobQueue
from stoker.library import Library
from stoker.pool import Pool, WorkerCrashError
from store.database import Database
from store.datasets import add_dataset
from store.studies import add_study

_READERS = 2
_MOST_TRAINERS = 8


class Workspace:
    def __init__(self, folder: Path, workers: int | None = None) -> None:
        self.database = Database(folder)
        self.library = Library(self.database)
        # Files are read in workers of their own: none can bring the server down, and a shift
        # never waits behind a training job.
        self._readers = Pool(_READERS, preload="engine.reading")
        workers = workers or min(cpu_count(), _MOST_TRAINERS)
        self.jobs = JobQueue(self.database, self.library, workers)

    def close(self) -> None:
        self.jobs.close()
        self._readers.close()
        self.database.close()

    def preview(self, sources: Sequence[Source], options: ReadOptions) -> Table:
        """Nothing is stored until a study is started."""
        return self._read(partial(read_table, sources, options), sources)

    def start_study(self, sources: Sequence[Source], table: Table, study: Study) -> int:
        with self.database.transaction() as cursor:
            return add_study(cursor, add_dataset(cursor, sources, table), study)

    def start_study_on(self, dataset_id: int, study: Study) -> int:
        with self.database.transaction() as cursor:
            return add_study(cursor, dataset_id, study)

    def read_shift(
        self, memory: Remembered, sources: Sequence[Source], options: ReadOptions
    ) -> Table:
        return self._read(partial(read_shift, sources, memory, options), sources)

    def _read(self, task: Callable[[], Table], sources: Sequence[Source]) -> Table:
        try:
            return self._readers.submit(in_this_language(task)).result()
        except (WorkerCrashError, MemoryError) as error:
            raise InputError(
                _(
                    "“{file}” could not be read: it is damaged or needs too much memory. Save "
                    "just the table as a new workbook or as CSV."
                ).format(file=", ".join(source.name for source in sources))
            ) from error
