"""Tags that a sensor missed in a file, and mapping them to its columns."""

from dataclasses import dataclass, field, replace

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.table import Table
from engine.model.matching import find_tags
from engine.model.model import Model
from engine.reading.context import quoted
from engine.reading.matching import key
from stoker.sensors.versions import find_sensor, model_of
from stoker.server.workspace import Workspace
from store.sensors import SensorRecord


@dataclass(frozen=True)
class Refusal:
    sensor: SensorRecord
    reason: str
    absent: list[str] = field(default_factory=list)
    spare: list[str] = field(default_factory=list)
    """The file's tags that the sensor does not use, one of which may be an absent one renamed."""
    ran: bool = False
    """The sensor has answered all the same, without the absent tags."""


def maybe_renamed(
    sensor: SensorRecord, model: Model, table: Table, absent: list[str], spare: list[str]
) -> list[Refusal]:
    """Many a shift has no target, so that is asked about only beside a column that is new."""
    known, found = set(map(key, model.reading.tags)), find_tags(model, table, sensor.setup.aliases)
    new = any(key(tag) not in known and table.is_number(tag) for tag in spare)
    unmeasured = [tag.name for tag in model.cleaner.targets if new and tag.name not in found]
    reasons = []
    if absent and spare:
        reason = _("The file has no column for {tags}, so estimates from other tags stand in.")
        reasons.append(reason.format(tags=quoted(absent)))
    if unmeasured:
        reason = _("The file has no column for {tags}, so it adds no measurement.")
        reasons.append(reason.format(tags=quoted(unmeasured)))
    return [Refusal(sensor, " ".join(reasons), absent + unmeasured, spare, True)] if reasons else []


def unconfirmed(workspace: Workspace, sensor: SensorRecord, model: Model, table: Table) -> str:
    """Why a shift cannot be stored, if it needed a mapping of tags that is not saved."""
    stored = find_sensor(workspace, sensor.name) or sensor
    saved, used = (find_tags(model, table, one.setup.aliases) for one in (stored, sensor))
    if saved != used:
        return _(
            "This shift was not stored. Ask an engineer to upload it here, and to confirm its "
            "renamed tags."
        )
    return ""


def check_aliases(workspace: Workspace, sensor: SensorRecord, table: Table) -> None:
    """Raises if a column that stands for a tag is in another unit, or of another kind."""
    model = model_of(workspace, sensor)
    found = find_tags(model, table, sensor.setup.aliases)
    for tag in (*model.cleaner.needed, *model.cleaner.targets):
        column, is_text = found.get(tag.name, ""), bool(tag.states)
        if column == sensor.setup.aliases.get(tag.name) and table.is_number(column) == is_text:
            message = _("“{column}” cannot be “{tag}”: one holds text, and the other numbers.")
            raise InputError(message.format(column=column, tag=tag.name))


def with_aliases(sensor: SensorRecord, aliases: dict[str, str]) -> SensorRecord:
    return replace(
        sensor, setup=sensor.setup.model_copy(update={"aliases": sensor.setup.aliases | aliases})
    )
