"""The simulated unit as two workbooks, and a first comparison on it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from engine import simulator
from engine.base.errors import InputError
from engine.base.formatting import titled
from engine.base.language import _, language
from engine.data.table import ReadOptions, Source, Table
from engine.model.model import Model
from engine.study.proposal import propose, suggest_split
from engine.training.plan import AUTO, make_plan
from stoker.access.people import Person
from stoker.server.workspace import Workspace
from stoker.studies.records import earlier_uploads, original_file, start_study
from stoker.workbooks.sheets import Book

HISTORY_NAME = "simulated_history.xlsx"
SHIFT_NAME = "simulated_shift.xlsx"


def history_workbook() -> bytes:
    return _workbook(simulator.history, language.get())


def shift_workbook() -> bytes:
    return _workbook(simulator.shift, language.get())


def fits_sample(model: Model) -> bool:
    """Whether it learned from the sample as that is named in the present language."""
    names = {tag.name for tag in (*model.cleaner.inputs, *model.cleaner.targets)}
    return HISTORY_NAME in model.provenance.files and _(simulator.TARGETS[0]) in names


def start_sample(workspace: Workspace, person: Person) -> int:
    """The study of a first comparison, which is queued unless it has been already."""
    sources = [Source(HISTORY_NAME, history_workbook())]
    table = workspace.preview(sources, ReadOptions())
    sources = _stored_copy(workspace, table) or sources
    study = propose(table, (_(simulator.TARGETS[0]),), suggest_split(table)).study
    study_id = start_study(workspace, person, sources, table, study, reuse=True)
    plans = [make_plan(AUTO, {"effort": "quick"}), make_plan("degwo-bp", repeats=3)]
    workspace.jobs.submit(person, study_id, plans)
    return study_id


def _stored_copy(workspace: Workspace, table: Table) -> list[Source]:
    """Another release may have written the same rows as other bytes."""
    for dataset in earlier_uploads(workspace):
        if (dataset.files, dataset.rows) == ([HISTORY_NAME], len(table)):
            with suppress(InputError):  # A damaged copy is no reason to refuse the sample.
                if workspace.library.table(dataset.id).values.equals(table.values):
                    return [Source(HISTORY_NAME, original_file(workspace, dataset, 0))]
    return []


@cache
def _workbook(simulate: Callable[[], simulator.Simulation], _language: str) -> bytes:
    simulation = simulate()
    labels = {
        tag: titled(_(tag), simulation.units.get(tag, "")) for tag in simulation.export.columns
    }
    book = Book()
    book.table(_("Simulated unit"), simulation.export.rename(columns=labels))
    about = book.page(_("About"), (14, 90))
    about.fact(
        _("Simulated"),
        _(
            "These rows come from Stoker's simulator of a 600 MW coal unit, not from a real "
            "plant. The faults in them are planted."
        ),
    )
    return book.save()
