"""What is lost with the stored files that have been found damaged, by the names people know."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from engine.base.language import N_, _
from store.database import Database
from store.datasets import list_datasets
from store.runs import ranked_runs
from store.sensors import list_sensors
from store.shifts import damaged_shifts
from store.studies import list_studies


class Lost(Enum):
    DATASET = N_("the dataset “{}”")
    RUN = N_("the run “{}”")
    VERSION = N_("the sensor's model “{}”")
    SHIFT = N_("the shift “{}”")


@dataclass(frozen=True)
class Loss:
    kind: Lost
    id: int
    name: str

    def __str__(self) -> str:
        return _(self.kind.value).format(self.name)


def losses(database: Database) -> list[Loss]:
    """It reads no file, and costs nothing while no damage is known."""
    if not (names := list(database.files.damaged)):
        return []
    return [*_of_sensors(database, names), *_datasets(database, names), *_runs(database, names)]


def _datasets(database: Database, names: list[str]) -> Iterator[Loss]:
    query = """
        SELECT id FROM datasets WHERE tags IN $1
        UNION SELECT dataset_id FROM originals WHERE content IN $1
    """
    found = {number for (number,) in database.rows(query, names)}
    for dataset in list_datasets(database):
        if dataset.id in found:
            yield Loss(Lost.DATASET, dataset.id, dataset.name)


def _runs(database: Database, names: list[str]) -> Iterator[Loss]:
    query = """
        SELECT study_id, list(id) FROM runs JOIN jobs USING (id)
        WHERE list_has_any([losses, trace, predicted, model], ?) GROUP BY ALL ORDER BY ALL
    """
    for study_id, found in database.rows(query, names):
        for study in list_studies(database, study_id):
            for run in ranked_runs(database, study_id):
                if run.id in found:
                    yield Loss(Lost.RUN, run.id, f"{study.name} · {run.name}")


def _of_sensors(database: Database, names: list[str]) -> Iterator[Loss]:
    for sensor in list_sensors(database, retired_too=True):
        for number, version in enumerate(sensor.versions, start=1):
            if version.digest in names:
                title = _("Version {number}").format(number=number)
                yield Loss(Lost.VERSION, version.id, f"{sensor.name} · {title}")
        for shift in damaged_shifts(database, sensor.id):
            yield Loss(Lost.SHIFT, shift.id, f"{sensor.name} · {shift.name}")
