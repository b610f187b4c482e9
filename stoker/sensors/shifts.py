"""A file through every sensor that it can feed. Pages and HTTP both come this way."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from engine.analysis.figures import Answer
from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.data.table import ReadOptions, Source, Table
from engine.data.turnaround import readings
from engine.model.matching import by_model_names, find_tags
from engine.reading import Remembered
from stoker.access.people import Person
from stoker.sensors.continuity import Checkpoint, carry_on
from stoker.sensors.doubts import sensor_doubts
from stoker.sensors.health import warning_of
from stoker.sensors.renamed_tags import Refusal, maybe_renamed, unconfirmed
from stoker.sensors.versions import model_of
from stoker.server.workspace import Workspace
from store.audit import record
from store.database import StorageError
from store.datasets import fingerprint
from store.sensors import SensorRecord
from store.shifts import ShiftRecord, add_shift, amend_results, list_shifts
from store.states import add_state, revision_of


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


def answer(
    workspace: Workspace, sensor: SensorRecord, table: Table
) -> tuple[Answer, Checkpoint | None]:
    """From where the stored shifts left off. Nothing is stored until it is given to `keep`."""
    model = workspace.library.version(sensor.version.id)
    shift = by_model_names(model, table, sensor.setup.aliases)
    prediction, checkpoint = carry_on(
        workspace, sensor, model, shift, sensor_doubts(workspace, sensor)
    )
    prediction = replace(prediction, model=model_of(workspace, sensor))
    return Answer(sensor.name, prediction, sensor.setup), checkpoint


def keep(
    workspace: Workspace,
    person: Person,
    sensor: SensorRecord,
    sources: Sequence[Source],
    result: Answer,
    checkpoint: Checkpoint | None,
) -> Answer:
    """The answer as it is stored. A shift that raises a doubt about the sensor carries it too."""
    doubts = sensor_doubts(workspace, sensor)
    shift, files = result.prediction.shift, [source.name for source in sources]
    upload = upload_mark(sources, shift)
    with workspace.database.transaction() as transaction:
        revision = revision_of(workspace.database, sensor.id)
        replaced = add_shift(transaction, sensor, upload, files, shift, result.prediction.results)
        # A misreading that is replaced may have gone into the state.
        if checkpoint and checkpoint.revision == revision and not replaced:
            add_state(transaction, sensor, checkpoint.state, checkpoint.period)
        subject = f"{sensor.name} · {', '.join(files)}"
        record(transaction, person.name, N_("Uploaded a shift"), subject)
    if (now := sensor_doubts(workspace, sensor)) == doubts:
        return result
    model = workspace.library.version(sensor.version.id)
    results = carry_on(workspace, sensor, model, shift, now)[0].results
    with workspace.database.transaction() as transaction:
        amend_results(transaction, sensor, upload, results)
    return replace(result, prediction=replace(result.prediction, results=results))


def upload_mark(sources: Sequence[Source], table: Table) -> str:
    """Only the sheet tells uploads apart, so that a corrected reading replaces the misreading."""
    return fingerprint(sources, ReadOptions(sheets=table.decided.sheets))


def run_all(
    workspace: Workspace,
    person: Person,
    sensors: Sequence[SensorRecord],
    sources: Sequence[Source],
    table: Table,
) -> tuple[list[Answer], list[Refusal]]:
    answers, refusals = [], []
    for sensor in sensors:
        model, absent, spare = workspace.library.version(sensor.version.id), [], []
        try:
            found = find_tags(model, table, sensor.setup.aliases)
            absent = [tag.name for tag in model.cleaner.needed if tag.name not in found]
            spare = [tag for tag in readings(table) if tag not in found.values()]
            result, checkpoint = answer(workspace, sensor, table)
        except InputError as error:
            refusals.append(Refusal(sensor, str(error), absent, spare))
            continue
        refusals += maybe_renamed(sensor, model, table, absent, spare)
        unstored = unconfirmed(workspace, sensor, model, table)
        try:
            if not unstored:
                result = keep(workspace, person, sensor, sources, result, checkpoint)
        except StorageError:  # The person gets their answer all the same.
            unstored = _("This shift was not stored, because the server's disk is full.")
        answers.append(
            replace(result, warning=f"{warning_of(workspace, sensor)} {unstored}".strip())
        )
    return answers, refusals


def stored_answer(workspace: Workspace, sensor: SensorRecord, shift: ShiftRecord) -> Answer:
    prediction = workspace.library.prediction(shift)
    model = prediction.model.with_units(sensor.setup.units)
    return Answer(sensor.name, replace(prediction, model=model), sensor.setup)


def stored_upload(
    workspace: Workspace, sensors: Sequence[SensorRecord], mark: str
) -> tuple[list[Answer], list[str]]:
    """What the models now in service answered to an upload, and the names of its files."""
    answers, files = [], []
    for sensor in sensors:
        if shifts := [
            shift
            for shift in list_shifts(workspace.database, sensor.id)
            if shift.upload == mark and shift.version_id in sensor.same_model
        ]:
            stored, files = stored_answer(workspace, sensor, shifts[0]), shifts[0].files
            answers.append(replace(stored, warning=warning_of(workspace, sensor)))
    return answers, files
