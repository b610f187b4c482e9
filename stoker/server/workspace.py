"""Everything that a running server holds: the database, the workers and the queue."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial

from joblib import cpu_count

from engine.base.errors import InputError
from engine.base.language import _, in_this_language
from engine.data.table import ReadOptions, Source, Table
from engine.reading import Remembered, read_shift, read_table
from stoker.access.directory import Directory
from stoker.server.backups import Backups
from stoker.server.jobs import JobQueue
from stoker.server.library import Library
from stoker.server.settings import Settings
from stoker.workers.pool import Pool, WorkerCrashError
from store.database import Database

_READERS = 2
_MOST_TRAINERS = 8


class Workspace:
    def __init__(self, settings: Settings, shared: bool = False) -> None:
        workers = settings.workers or min(cpu_count(), _MOST_TRAINERS)
        self._history_readers = threading.Semaphore(_READERS - 1)  # One is kept for shifts.
        with ExitStack() as stack:
            hold = stack.enter_context
            self.database = hold(closing(Database(settings.data_dir, settings.backup_dir)))
            self.directory = Directory(self.database, shared)
            self.library = Library(self.database)
            # Files are read in workers of their own: none can bring the server down, and a shift
            # never waits behind a training job.
            self._readers = hold(closing(Pool(_READERS, preload="engine.reading")))
            self.jobs = hold(
                closing(JobQueue(self.database, self.library, workers, settings.scheduler))
            )
            self.backups = hold(closing(Backups(self.database)))
            self.close = stack.pop_all().close

    def preview(self, sources: Sequence[Source], options: ReadOptions) -> Table:
        """Nothing is stored until a study is started."""
        with self._history_readers:
            return self._read(partial(read_table, sources, options), sources)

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
