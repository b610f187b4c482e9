"""A file through every sensor that it can feed. Pages and HTTP both come this way."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from engine.analysis.figures import Answer
from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.data.rows import merge
from engine.data.table import ReadOptions, Source, Table
from engine.data.timeline import sampling_step
from engine.model.model import Model
from engine.model.prediction import absent_tags, by_model_names, find_tags, predict_matched
from engine.model.result import Prediction
from engine.reading import Remembered
from stoker.access.people import Person
from stoker.sensors.health import warning_of
from stoker.sensors.versions import find_sensor, model_of
from stoker.server.workspace import Workspace
from store.audit import record
from store.database import StorageError
from store.datasets import fingerprint
from store.sensors import SensorRecord
from store.shifts import ShiftRecord, add_shift, shifts_between

CARRIED_ROWS = 2000
"""About eight of the slowest response times that a model can have."""


@dataclass(frozen=True)
class Refusal:
    sensor: SensorRecord
    reason: str
    absent: list[str] = field(default_factory=list)
    spare: list[str] = field(default_factory=list)
    """The file's tags that the sensor does not use, one of which may be an absent one renamed."""


def memory_of(workspace: Workspace, sensors: Sequence[SensorRecord]) -> Remembered:
    """All that the sensors' histories taught, so that a file is read once for them all."""
    memories = [workspace.library.version(sensor.version.id).reading for sensor in sensors]
    tags = {name: tag for memory in memories for name, tag in memory.tags.items()}
    for sensor in sensors:
        tags |= {new: tags[old] for old, new in sensor.setup.aliases.items() if old in tags}
    # Where the histories disagree, as on day or month first, the file or the user must decide.
    habits: dict[str, set[object]] = defaultdict(set)
    for memory in memories:
        for name, value in memory.options.model_dump(exclude_defaults=True).items():
            habits[name].add(value)
    agreed = {name: values.pop() for name, values in habits.items() if len(values) == 1}
    return Remembered(options=ReadOptions.model_validate(agreed), tags=tags)


def read_for(
    workspace: Workspace,
    sensors: Sequence[SensorRecord],
    sources: Sequence[Source],
    options: ReadOptions,
) -> Table:
    return workspace.read_shift(memory_of(workspace, sensors), sources, options)


def answer(workspace: Workspace, sensor: SensorRecord, table: Table) -> Answer:
    """With the history of the stored shifts that lead up to these rows."""
    model = workspace.library.version(sensor.version.id)
    shift = by_model_names(model, table, sensor.setup.aliases)
    prediction = predict_matched(model, shift, _earlier_rows(workspace, sensor, model, shift))
    return Answer(sensor.name, replace(prediction, model=model_of(workspace, sensor)), sensor.setup)


def keep(
    workspace: Workspace,
    person: Person,
    sensor: SensorRecord,
    sources: Sequence[Source],
    prediction: Prediction,
) -> None:
    shift, files = prediction.shift, [source.name for source in sources]
    # Only the sheet tells uploads apart, so that a corrected reading replaces the misreading.
    upload = fingerprint(sources, ReadOptions(sheets=shift.decided.sheets))
    with workspace.database.transaction() as transaction:
        add_shift(transaction, sensor, upload, files, shift, prediction.results)
        record(
            transaction, person.name, N_("Uploaded a shift"), f"{sensor.name} · {', '.join(files)}"
        )


def run_all(
    workspace: Workspace,
    person: Person,
    sensors: Sequence[SensorRecord],
    sources: Sequence[Source],
    table: Table,
) -> tuple[list[Answer], list[Refusal]]:
    answers, refusals = [], []
    for sensor in sensors:
        found: dict[str, str] | None = None
        model = workspace.library.version(sensor.version.id)
        try:
            found = find_tags(model, table, sensor.setup.aliases)
            answers.append(answer(workspace, sensor, table))
        except InputError as error:
            absent = [] if found is None else absent_tags(model, found)
            spare = [tag for tag in table.tags if tag not in (found or {}).values()]
            refusals.append(Refusal(sensor, str(error), absent, spare))
            continue
        unstored = _keep_if_fit(workspace, person, sensor, sources, answers[-1].prediction)
        warning = f"{unstored} {warning_of(workspace, sensor)}".strip()
        answers[-1] = replace(answers[-1], warning=warning)
    return answers, refusals


def _keep_if_fit(
    workspace: Workspace,
    person: Person,
    sensor: SensorRecord,
    sources: Sequence[Source],
    prediction: Prediction,
) -> str:
    """Why it was not stored, if it was not. The person gets their answer all the same."""
    stored = find_sensor(workspace, sensor.name)
    if stored and stored.setup.aliases != sensor.setup.aliases:
        return _(
            "This shift was not stored. Ask an engineer to upload it here, and to confirm its "
            "renamed tags."
        )
    try:
        keep(workspace, person, sensor, sources, prediction)
    except StorageError:
        return _("This shift was not stored, because the server's disk is full.")
    return ""


def with_aliases(sensor: SensorRecord, aliases: dict[str, str]) -> SensorRecord:
    return replace(
        sensor, setup=sensor.setup.model_copy(update={"aliases": sensor.setup.aliases | aliases})
    )


def stored_answer(workspace: Workspace, sensor: SensorRecord, shift: ShiftRecord) -> Answer:
    prediction = workspace.library.prediction(shift)
    model = prediction.model.with_units(sensor.setup.units)
    return Answer(sensor.name, replace(prediction, model=model), sensor.setup)


def _earlier_rows(
    workspace: Workspace, sensor: SensorRecord, model: Model, shift: Table
) -> Table | None:
    """The timeline itself ignores any that an outage parts from this shift."""
    if shift.time is None or model.cleaner.independent or pd.isna(start := shift.time.min()):
        return None
    step = model.cleaner.step or sampling_step(shift) or 0
    since = start - pd.Timedelta(seconds=min(CARRIED_ROWS * step, 1e9))
    tables = [
        table.take(table.time.between(since, start, inclusive="left").to_numpy())
        for stored in shifts_between(workspace.database, sensor.id, since, start)
        if (table := workspace.library.prediction(stored).shift).time is not None
    ]
    return merge(tables, shift.tags) if tables[1:] else next(iter(tables), None)
