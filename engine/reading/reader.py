"""Files to a table, for a history and for a shift."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from engine.errors import InputError
from engine.language import _
from engine.reading.combine import combine
from engine.reading.context import Context, KnownTag, NoTable, Question, Remembered, quoted
from engine.reading.files import File
from engine.reading.grid import grid_of
from engine.reading.layouts import Block, block_of
from engine.reading.matching import likely_pairs
from engine.reading.tags import as_numbers, table_of
from engine.table import ReadOptions, Source, Table

AUTOMATIC = ReadOptions()
COVER_NUMBERS = 20
# These say what the values mean, so they hold for a shift in any form.
_LASTING = ("missing_values", "real_values")
# These belong to one form of file. They are tried, group by group, if tags seem to be missing.
_FORMS = (
    ("encoding",),
    ("header_rows", "layout"),
    ("encoding", "separator", "first_data_row", "header_rows", "layout", "timed", "time_column"),
)


def read_table(sources: Sequence[Source], options: ReadOptions = AUTOMATIC) -> Table:
    return _read(sources, options, Remembered())


def remember(table: Table) -> Remembered:
    def learn(tag: str) -> KnownTag:
        unit, column = table.units.get(tag, ""), table.values[tag]
        if not table.is_number(tag):
            return KnownTag(unit=unit, is_text=True)
        span = (column.min(), column.max()) if column.count() else None
        sentinels = sorted(as_numbers(table.missing.get(tag, ())))
        return KnownTag(unit=unit, span=span, sentinels=tuple(sentinels))

    return Remembered(options=table.decided, tags={tag: learn(tag) for tag in table.tags})


def read_shift(
    sources: Sequence[Source], remembered: Remembered, options: ReadOptions = AUTOMATIC
) -> Table:
    """Read as the file itself suggests, and as the history was read if that finds more tags."""
    units = {name: tag.unit for name, tag in remembered.tags.items()}
    given = options.model_dump(exclude_defaults=True)
    usual = remembered.options.model_dump(exclude_defaults=True)
    attempts = [{name: usual[name] for name in form if name in usual} for form in ((), *_FORMS)]
    lasting = {name: usual[name] for name in _LASTING if name in usual}
    best, most, errors = None, -1, []
    for attempt in attempts:
        try:
            table = _read(sources, ReadOptions(**lasting | attempt | given), remembered)
        except InputError as error:
            errors.append(error)
            if isinstance(error, Question):
                break
            continue
        found = len(likely_pairs(units, {tag: table.units.get(tag, "") for tag in table.tags}))
        if found > most and (found or not errors):
            best, most = table, found
        if found == min(len(units), len(table.tags)):
            break
        if not found and not attempt:
            attempts += [
                {"sheets": (sheet,)} for sheet in table.sheets if sheet not in table.decided.sheets
            ]
    if best is None:
        raise errors[0]
    return best


def describe(table: Table) -> dict[str, Any]:
    """The table in JSON's types."""

    def column(tag: str) -> dict[str, Any]:
        values, is_number = table.values[tag], table.is_number(tag)
        return {
            "name": tag,
            "unit": table.units.get(tag, ""),
            "kind": "number" if is_number else "text",
            "missing": int(values.isna().sum()),
            "mean": float((values / values.count()).sum())
            if is_number and values.count()
            else None,
        }

    time = None
    if table.time is not None and table.time.count():
        time = {"start": table.time.min().isoformat(), "end": table.time.max().isoformat()}
    columns = [column(tag) for tag in table.tags]
    return {"rows": len(table), "time": time, "columns": columns, "notes": list(table.notes)}


def _read(sources: Sequence[Source], options: ReadOptions, remembered: Remembered) -> Table:
    if not sources:
        raise InputError(_("No file was given. Choose at least one."))
    files = []
    for source in sources:
        with _blaming(f"“{source.name}”"):
            files.append((source.name, File(source.content)))
    sheets = tuple(dict.fromkeys(sheet for _name, file in files for sheet in file.sheets))
    if sheets and (absent := [sheet for sheet in options.sheets if sheet not in sheets]):
        message = _("There is no sheet {absent}. Choose from {sheets}.")
        raise InputError(message.format(absent=quoted(absent), sheets=quoted(sheets)))
    blocks, contexts = zip(*_read_files(files, options, remembered.options), strict=True)

    whole = Context(options, remembered.options, notes=_merged_notes(contexts))
    block = combine(list(blocks), whole)
    present = dict(zip(block.names, block.units, strict=True))
    pairs = likely_pairs({name: tag.unit for name, tag in remembered.tags.items()}, present)
    table = table_of(block, {pairs[name]: remembered.tags[name] for name in pairs}, whole)
    chosen = tuple(dict.fromkeys(filter(None, (context.sheet for context in contexts))))
    decided = _agreed(contexts) | whole.decided | {"sheets": chosen}
    settled = ReadOptions(**decided | options.model_dump(exclude_defaults=True))
    return replace(table, notes=tuple(whole.notes), sheets=sheets, decided=settled)


def _read_files(
    files: list[tuple[str, File]], options: ReadOptions, habits: ReadOptions
) -> list[tuple[Block, Context]]:
    """A sheet that leaves a question open is read again with what the others showed."""
    parts = [
        (name, file, sheet)
        for name, file in files
        for sheet in [s for s in options.sheets if s in file.sheets] or [None]
    ]
    results = {}
    for at, part in enumerate(parts):
        try:
            results[at] = _read_part(*part, options, habits)
        except Question:
            if len(parts) == 1:
                raise
    habits = habits.model_copy(update=_agreed([context for _block, context in results.values()]))
    return [results.get(at) or _read_part(*part, options, habits) for at, part in enumerate(parts)]


def _read_part(
    name: str, file: File, sheet: str | None, options: ReadOptions, habits: ReadOptions
) -> tuple[Block, Context]:
    """With no sheet chosen, read the first that holds a table."""

    def read(sheet: str) -> tuple[Block, Context]:
        place = f"“{name}”"
        if len(file.sheets) > 1:
            place = _("“{file}”, sheet “{sheet}”").format(file=name, sheet=sheet)
        context = Context(options, habits, place, sheet)
        with _blaming(place):
            return block_of(grid_of(file.strips(sheet, context), context), context), context

    if sheet or len(file.sheets) < 2:
        return read(sheet or "".join(file.sheets))
    best = None
    for candidate in sorted(file.sheets, key=lambda sheet: sheet not in habits.sheets):
        with suppress(NoTable):
            result = read(candidate)
            size = int(result[0].grid.is_number.sum())
            if best is None or size > best[0]:
                best = size, *result
            # A cover sheet may hold a few numbers too.
            if (
                size > COVER_NUMBERS
                or (size and result[0].times is not None and len(result[0].grid) > 2)
                or candidate in habits.sheets
            ):
                break
    if best is None:
        message = _("“{file}”: No sheet holds a table of values. Check that the export holds data.")
        raise InputError(message.format(file=name))
    _size, block, context = best
    message = _("The sheet “{sheet}” is read. The others are left out unless you choose them.")
    context.notes.insert(0, message.format(sheet=context.sheet))
    return block, context


def _agreed(contexts: Sequence[Context]) -> dict[str, Any]:
    """The decisions on which no two sheets differ."""
    choices = {
        name: {context.decided.get(name) for context in contexts} - {None}
        for name in ReadOptions.model_fields
    }
    return {name: values.pop() for name, values in choices.items() if len(values) == 1}


def _merged_notes(contexts: Sequence[Context]) -> list[str]:
    """A note that is not true of every sheet says where it belongs."""
    notes = (
        note if all(note in other.notes for other in contexts) else f"{context.place}: {note}"
        for context in contexts
        for note in context.notes
    )
    return list(dict.fromkeys(notes))


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise
