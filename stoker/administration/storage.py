"""How the disk is used, and making room on it."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from engine.base.language import N_, _, ngettext
from stoker.access.people import Person, Role
from stoker.server.damage import remedies, what_is_lost
from stoker.server.workspace import Workspace
from store import holdings
from store.audit import record
from store.backups import Backup, Occasion, is_whole
from store.damage import Lost, losses
from store.database import ChangedError, Database, Transaction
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
    holdings: Callable[[Database], dict[int, Holding]] = lambda _database: {}


DATASET = Kind(N_("Deleted a dataset"), holdings.delete_dataset, holdings.dataset_holdings)
STUDY = Kind(N_("Deleted a study"), holdings.delete_study, holdings.study_holdings)
RUN = Kind(N_("Deleted a run"), holdings.delete_run)
SENSOR = Kind(N_("Deleted a sensor"), holdings.delete_sensor, holdings.sensor_holdings)
VERSION = Kind(N_("Deleted a damaged model"), holdings.delete_version, holdings.version_holdings)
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


def damaged(workspace: Workspace) -> list[Item]:
    """What to delete to be rid of all known damage. A newest version goes only with its sensor."""
    database, items = workspace.database, []
    kinds = {Lost.DATASET: DATASET, Lost.RUN: RUN, Lost.VERSION: VERSION, Lost.SHIFT: SHIFT}
    held = cache(lambda kind: kind.holdings(database))
    newest = {one.version.id: one for one in list_sensors(database, retired_too=True)}
    for loss in losses(database):
        kind, number, name = kinds[loss.kind], loss.id, loss.name
        if kind == VERSION and (sensor := newest.get(number)):
            kind, number, name = SENSOR, sensor.id, sensor.name
        items.append(Item(kind, number, name, held(kind).get(number, Holding())))
    return items


def delete(workspace: Workspace, person: Person, item: Item) -> None:
    """Refused if more would go with it than this person was told of."""
    person.require(Role.ENGINEER)
    with workspace.database.transaction() as transaction:
        if item.kind.holdings(workspace.database).get(item.id, Holding()).exceeds(item.holding):
            raise ChangedError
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
    why = {
        Occasion.SCHEDULED: _("scheduled"),
        Occasion.ASKED: _("on demand"),
        Occasion.UPGRADE: _("before an upgrade"),
        Occasion.REPLACED: _("replaced by a restore"),
    }[backup.occasion]
    return why if is_whole(backup.path) else _("{}, incomplete").format(why)


def free_bytes(workspace: Workspace) -> int:
    return shutil.disk_usage(workspace.database.folder).free


def worry(workspace: Workspace) -> str:
    """A warning for every page, as administrators seldom sign in; empty while all is well.

    It may hold names that users chose.
    """
    if free_bytes(workspace) < _LOW_BYTES:
        return _("The server's disk is nearly full. Tell an administrator.")
    if workspace.backups.failing:
        return _("Scheduled backups are failing. Tell an administrator.")
    lost = losses(workspace.database)
    return f"{what_is_lost(lost)} {remedies()}" if lost else ""
