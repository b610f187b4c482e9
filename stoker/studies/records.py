"""Finding, starting and changing studies, and the uploads that they start from."""

from collections.abc import Sequence

from engine.base.language import N_
from engine.data.table import Source, Table
from engine.study.definition import Study
from engine.study.proposal import follow
from stoker.access.people import Person, Role
from stoker.server.workspace import Workspace
from store.audit import record
from store.datasets import DatasetRecord, add_dataset, list_datasets, load_original
from store.studies import StudyRecord as StudyRecord
from store.studies import add_study, ensure_study, list_studies, update_study


def all_studies(workspace: Workspace) -> list[StudyRecord]:
    """Newest first."""
    return list_studies(workspace.database)


def earlier_uploads(workspace: Workspace) -> list[DatasetRecord]:
    return list_datasets(workspace.database)


def original_file(workspace: Workspace, dataset: DatasetRecord, position: int) -> bytes:
    return load_original(workspace.database, dataset.id, position)


def start_study(
    workspace: Workspace,
    person: Person,
    sources: Sequence[Source],
    table: Table,
    study: Study,
    reuse: bool = False,
) -> int:
    person.require(Role.ENGINEER)
    with workspace.database.transaction() as transaction:
        files = ", ".join(source.name for source in sources)
        record(transaction, person.name, N_("Uploaded history"), files)
        add = ensure_study if reuse else add_study
        return add(transaction, add_dataset(transaction, sources, table), study)


def start_study_on(workspace: Workspace, person: Person, dataset_id: int, study: Study) -> int:
    person.require(Role.ENGINEER)
    with workspace.database.transaction() as transaction:
        study_id = add_study(transaction, dataset_id, study)
        subject = f"{study_id} · {', '.join(study.targets)}"
        record(transaction, person.name, N_("Started a study"), subject)
    return study_id


def revise_study(workspace: Workspace, person: Person, seen: StudyRecord, study: Study) -> Study:
    """Refused if the study is no longer as this person saw it. Gives the study as it is saved.

    If other rows now train, it follows the new proposal.
    """
    person.require(Role.ENGINEER)
    library, dataset = workspace.library, seen.dataset_id
    before, after = (library.proposal(dataset, one).study for one in (seen.study, study))
    study = follow(study, before, after)
    library.prepared(dataset, study)  # Raises if it cannot be applied.
    with workspace.database.transaction() as transaction:
        update_study(transaction, seen, study)
        record(transaction, person.name, N_("Changed a study"), seen.name)
    return study
