"""How the disk is used, and making room on it."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from engine.base.language import N_, _, ngettext
from stoker.access.people import Person, Role
from stoker.server.workspace import Workspace
from store import holdings
from store.audit import record
from store.backups import Backup, Occasion
from store.blobs import DamagedError
from store.database import Transaction
from store.datasets import list_datasets
from store.holdings import Holding
from store.sensors import list_sensors
from store.studies import list_studies

_LOW_BYTES = 500_000_000


@dataclass(frozen=True)
class Kind:
    """Something that can be deleted."""

    action: str
    delete: Callable[[Transaction, int], list[int] | None]


DATASET = Kind(N_("Deleted a dataset"), holdings.delete_dataset)
STUDY = Kind(N_("Deleted a study"), holdings.delete_study)
RUN = Kind(N_("Deleted a run"), holdings.delete_run)
SENSOR = Kind(N_("Deleted a sensor"), holdings.delete_sensor)
SHIFT = Kind(N_("Deleted a shift"), holdings.delete_shift)


@dataclass(frozen=True)
class Item:
    kind: Kind
    id: int
    name: str
    holding: Holding = field(default_factory=Holding)

    @property
    def dependants(self) -> str:
        held = self.holding
        counts = (
            (held.studies, ngettext("{:,} study", "{:,} studies", held.studies)),
            (held.runs, ngettext("{:,} run", "{:,} runs", held.runs)),
            (
                held.unfinished,
                ngettext("{:,} unfinished job", "{:,} unfinished jobs", held.unfinished),
            ),
            (held.versions, ngettext("{:,} version", "{:,} versions", held.versions)),
            (held.shifts, ngettext("{:,} shift", "{:,} shifts", held.shifts)),
        )
        return ", ".join(text.format(count) for count, text in counts if count)

    @property
    def refusal(self) -> str:
        """Why it cannot be deleted; empty if it can."""
        serving = ", ".join(self.holding.serving)
        return str(holdings.in_service(serving)) if serving else ""


def datasets(workspace: Workspace) -> list[Item]:
    held, found = holdings.dataset_holdings(workspace.database), list_datasets(workspace.database)
    return [Item(DATASET, one.id, one.name, held[one.id]) for one in found if one.id in held]


def studies(workspace: Workspace) -> list[Item]:
    held, found = holdings.study_holdings(workspace.database), list_studies(workspace.database)
    return [Item(STUDY, one.id, one.name, held[one.id]) for one in found if one.id in held]


def sensors(workspace: Workspace) -> list[Item]:
    held = holdings.sensor_holdings(workspace.database)
    found = list_sensors(workspace.database, retired_too=True)
    return [Item(SENSOR, one.id, one.name, held[one.id]) for one in found if one.id in held]


def delete(workspace: Workspace, person: Person, item: Item) -> None:
    person.require(Role.ENGINEER)
    with workspace.database.transaction() as transaction:
        jobs = item.kind.delete(transaction, item.id)
        record(transaction, person.name, item.kind.action, item.name)
    workspace.jobs.stop(jobs or [])
    workspace.database.sweep()


def disk_use(workspace: Workspace) -> dict[str, int]:
    """Titles and their bytes."""
    return {
        _("Stored data"): workspace.database.bytes,
        _("Backups"): sum(backup.bytes for backup in workspace.backups.listed()),
        _("Free on the disk"): free_bytes(workspace),
    }


def backup_folder(workspace: Workspace) -> Path:
    return workspace.database.backups


def why_made(backup: Backup) -> str:
    return {
        Occasion.SCHEDULED: _("scheduled"),
        Occasion.ASKED: _("on demand"),
        Occasion.UPGRADE: _("before an upgrade"),
        Occasion.REPLACED: _("replaced by a restore"),
    }[backup.occasion]


def free_bytes(workspace: Workspace) -> int:
    return shutil.disk_usage(workspace.database.folder).free


def worry(workspace: Workspace) -> str:
    """A warning for every page, as administrators seldom sign in; empty while all is well."""
    if free_bytes(workspace) < _LOW_BYTES:
        return _("The server's disk is nearly full. Tell an administrator.")
    if workspace.backups.failing:
        return _("Scheduled backups are failing. Tell an administrator.")
    return str(DamagedError()) if workspace.backups.found_damage else ""
