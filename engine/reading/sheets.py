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

# A sheet without times and with no more numbers than this may be only a cover sheet.
COVER_NUMBERS = 20


@dataclass(frozen=True)
class SheetBlock:
    """One sheet's block, with the notes and decisions from reading it."""

    sheet: str
    block: Block
    context: Context


def read_sheets(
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
    # An ambiguous sheet is read last, using what was decided for the others.
    blocks = {}
    for at, (file, sheet) in enumerate(wanted if len(wanted) > 1 else []):
        with suppress(Question):
            blocks[at] = _read(file, sheet, options, habits)
        with blaming(_("All the files together")):
            check_cells(sum(one.block.grid.numbers.size for one in blocks.values()))
    habits = habits.model_copy(update=agreed(list(blocks.values())))
    ordered = [blocks.get(at) or _read(*one, options, habits) for at, one in enumerate(wanted)]
    return ordered, sheets


def _check_together(wanted: Sequence[tuple[File, str]]) -> None:
    """Refuse too many cells before reading any. If no sheet is chosen, the first is counted."""
    cells = 0
    for file, sheet in wanted:
        with blaming(f"“{file.name}”"):
            cells += file.cells(sheet or "".join(file.sheets[:1]))
        with blaming(_("All the files together")):
            check_cells(cells)


def agreed(blocks: Sequence[SheetBlock]) -> dict[str, Any]:
    """The decisions on which no two sheets differ."""
    choices = {
        name: {one.context.decided.get(name) for one in blocks} - {None}
        for name in ReadOptions.model_fields
    }
    return {name: values.pop() for name, values in choices.items() if len(values) == 1}


def merged_notes(blocks: Sequence[SheetBlock]) -> list[str]:
    """A note that does not apply to every sheet is prefixed with its file and sheet."""
    notes = (
        note
        if all(note in other.context.notes for other in blocks)
        else f"{one.block.place}: {note}"
        for one in blocks
        for note in one.context.notes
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
        # Otherwise Arrow keeps the memory that the text used.
        pa.default_memory_pool().release_unused()
        block = block_of(grid, context)
    return SheetBlock(sheet, replace(block, place=place), context)


def _first_table(file: File, options: ReadOptions, habits: ReadOptions) -> SheetBlock:
    small = []
    for sheet in sorted(file.sheets, key=lambda sheet: sheet not in habits.sheets):
        with suppress(NoValues):
            found = _read(file, sheet, options, habits)
            numbers, times = found.block.grid.is_number.sum(), found.block.times
            timed = numbers and times is not None and np.isfinite(times).all()
            if sheet in habits.sheets or timed or numbers > COVER_NUMBERS:
                break
            small.append(found)
    else:
        if not small:
            with blaming(f"“{file.name}”"):
                raise NoValues
        found = max(small, key=lambda one: one.block.grid.is_number.sum())
    message = _("The sheet “{sheet}” is read. The others are left out unless you choose them.")
    found.context.notes.insert(0, message.format(sheet=found.sheet))
    return found
