"""Files to a table, for a history and for a shift."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.table import ReadOptions, Source, Table
from engine.data.turnaround import is_turnaround
from engine.reading.combine import combine
from engine.reading.context import Context, KnownTag, Remembered
from engine.reading.limits import TooLarge
from engine.reading.matching import likely_pairs, units_of
from engine.reading.sheets import agreed, merged_notes, read_sheets
from engine.reading.values.tags import as_numbers, table_of

AUTOMATIC = ReadOptions()
# The history's options that always apply to a shift, since they say what values mean.
_LASTING = {"missing_values", "real_values"}
# Those that describe the file's format. They are tried set by set, until no tag is missing.
_FORMS: tuple[set[str], ...] = (
    set(),
    {"encoding"},
    {"header_rows", "layout"},
    {"encoding", "separator", "first_data_row", "header_rows", "layout", "timed", "time_column"},
)


def read_table(sources: Sequence[Source], options: ReadOptions = AUTOMATIC) -> Table:
    return _read(sources, options, Remembered())


def remember(table: Table) -> Remembered:
    def learn(tag: str, unit: str) -> KnownTag:
        if not table.is_number(tag):
            return KnownTag(unit=unit, is_text=True)
        column = table.values[tag]
        span = (column.min(), column.max()) if column.count() else None
        sentinels = tuple(sorted(as_numbers(table.missing.get(tag, ()))))
        signed = tag in table.decided.percent_tags
        return KnownTag(unit=unit, has_percent_signs=signed, span=span, sentinels=sentinels)

    units = units_of(table)
    tags = {tag: learn(tag, unit) for tag, unit in units.items() if not is_turnaround(tag)}
    return Remembered(options=table.decided, tags=tags)


def read_shift(
    sources: Sequence[Source], remembered: Remembered, options: ReadOptions = AUTOMATIC
) -> Table:
    """Read as the file itself suggests, or as the history was read if that finds more tags."""
    given = options.model_dump(exclude_defaults=True)
    usual = [remembered.options.model_dump(include=form | _LASTING) for form in _FORMS]
    attempts = list(dict.fromkeys(ReadOptions(**attempt | given) for attempt in usual))
    tables: list[tuple[int, Table]] = []
    errors = []
    for attempt in attempts:
        try:
            table = _read(sources, attempt, remembered)
        except InputError as error:
            if isinstance(error, TooLarge) and not tables:
                raise
            errors.append(error)
            continue
        found = len(likely_pairs(remembered.units, units_of(table)))
        if found == min(len(remembered.tags), sum(not is_turnaround(tag) for tag in table.tags)):
            return table
        if not found and not tables and not options.sheets:
            others = [sheet for sheet in table.sheets if sheet not in table.decided.sheets]
            attempts += [attempt.model_copy(update={"sheets": (sheet,)}) for sheet in others]
        if found or not errors:
            tables.append((found, table))
    if not tables:
        raise errors[0]
    return max(tables, key=lambda pair: pair[0])[1]


def describe(table: Table) -> dict[str, Any]:
    """The table in JSON's types."""

    def column(tag: str, unit: str) -> dict[str, Any]:
        values, is_number = table.values[tag], table.is_number(tag)
        return {
            "name": tag,
            "unit": unit,
            "kind": "number" if is_number else "text",
            "missing": int(values.isna().sum()),
            "mean": float(values.mean()) if is_number and values.count() else None,
        }

    time = None
    if table.time is not None and table.time.count():
        time = {"start": table.time.min().isoformat(), "end": table.time.max().isoformat()}
    columns = [column(tag, unit) for tag, unit in units_of(table).items()]
    return {"rows": len(table), "time": time, "columns": columns, "notes": list(table.notes)}


def _read(sources: Sequence[Source], options: ReadOptions, remembered: Remembered) -> Table:
    if not sources:
        raise InputError(_("No file was given. Choose at least one."))
    blocks, sheets = read_sheets(sources, options, remembered.options)
    context = Context(options, remembered.options, merged_notes(blocks), agreed(blocks))
    block = combine([one.block for one in blocks], context)
    pairs = likely_pairs(remembered.units, block.tags)
    table = table_of(block, {tag: remembered.tags[name] for name, tag in pairs.items()}, context)
    context.decided["sheets"] = tuple(dict.fromkeys(one.sheet for one in blocks if one.sheet))
    decided = ReadOptions(**context.decided | options.model_dump(exclude_defaults=True))
    return replace(table, notes=tuple(context.notes), sheets=sheets, decided=decided)
