"""Which sheets of which files are read, each into a block."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.table import ReadOptions, Source
from engine.reading.context import Context, NoValues, Question, blaming, quoted
from engine.reading.formats.files import File
from engine.reading.grid import grid_of
from engine.reading.layout.block import Block
from engine.reading.layout.layouts import block_of
from engine.reading.limits import check_cells, check_total_bytes

# A cover sheet may hold this many numbers.
COVER_NUMBERS = 20


@dataclass(frozen=True)
class SheetBlock:
    sheet: str
    block: Block
    context: Context


def read_parts(
    sources: Sequence[Source], options: ReadOptions, habits: ReadOptions
) -> tuple[list[SheetBlock], tuple[str, ...]]:
    """Give the sheets that were read, and the names of all."""
    check_total_bytes(sum(len(source.content) for source in sources))
    files = []
    for source in sources:
        with blaming(f"“{source.name}”"):
            files.append(File(source, options))
    sheets = tuple(dict.fromkeys(sheet for file in files for sheet in file.sheets))
    if sheets and (absent := [sheet for sheet in options.sheets if sheet not in sheets]):
        message = _("There is no sheet {absent}. Choose from {sheets}.")
        raise InputError(message.format(absent=quoted(absent), sheets=quoted(sheets)))
    wanted = [
        (file, sheet)
        for file in files
        for sheet in [sheet for sheet in options.sheets if sheet in file.sheets] or [""]
    ]
    if len(wanted) > 1:
        _check_together(wanted)
    # A sheet that leaves a question open is read last, with what the others showed.
    parts = {}
    for at, (file, sheet) in enumerate(wanted if len(wanted) > 1 else []):
        with suppress(Question):
            parts[at] = _read(file, sheet, options, habits)
        with blaming(_("All the files together")):
            check_cells(sum(part.block.grid.numbers.size for part in parts.values()))
    habits = habits.model_copy(update=agreed(list(parts.values())))
    return [parts.get(at) or _read(*one, options, habits) for at, one in enumerate(wanted)], sheets


def _check_together(wanted: Sequence[tuple[File, str]]) -> None:
    """Before any is read. Where no sheet is chosen, the first is the likeliest."""
    cells = 0
    for file, sheet in wanted:
        with blaming(f"“{file.name}”"):
            cells += file.cells(sheet or "".join(file.sheets[:1]))
        with blaming(_("All the files together")):
            check_cells(cells)


def agreed(parts: Sequence[SheetBlock]) -> dict[str, Any]:
    """The decisions on which no two sheets differ."""
    choices = {
        name: {part.context.decided.get(name) for part in parts} - {None}
        for name in ReadOptions.model_fields
    }
    return {name: values.pop() for name, values in choices.items() if len(values) == 1}


def merged_notes(parts: Sequence[SheetBlock]) -> list[str]:
    """A note that is not true of every sheet says where it belongs."""
    notes = (
        note
        if all(note in other.context.notes for other in parts)
        else f"{part.block.place}: {note}"
        for part in parts
        for note in part.context.notes
    )
    return list(dict.fromkeys(notes))


def _read(file: File, sheet: str, options: ReadOptions, habits: ReadOptions) -> SheetBlock:
    place = f"“{file.name}”"
    if len(file.sheets) > 1:
        if not sheet:
            return _first_table(file, options, habits)
        place = _("“{file}”, sheet “{sheet}”").format(file=file.name, sheet=sheet)
    sheet, context = sheet or "".join(file.sheets), Context(options, habits)
    with blaming(place):
        grid = grid_of(file.strips(sheet, context), context)
        # Arrow would keep the memory of the text for itself.
        pa.default_memory_pool().release_unused()
        block = block_of(grid, context)
    return SheetBlock(sheet, replace(block, place=place), context)


def _first_table(file: File, options: ReadOptions, habits: ReadOptions) -> SheetBlock:
    small = []
    for sheet in sorted(file.sheets, key=lambda sheet: sheet not in habits.sheets):
        with suppress(NoValues):
            part = _read(file, sheet, options, habits)
            numbers, times = part.block.grid.is_number.sum(), part.block.times
            timed = numbers and times is not None and np.isfinite(times).all()
            if sheet in habits.sheets or timed or numbers > COVER_NUMBERS:
                break
            small.append(part)
    else:
        if not small:
            with blaming(f"“{file.name}”"):
                raise NoValues
        part = max(small, key=lambda part: part.block.grid.is_number.sum())
    message = _("The sheet “{sheet}” is read. The others are left out unless you choose them.")
    part.context.notes.insert(0, message.format(sheet=part.sheet))
    return part
