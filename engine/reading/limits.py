"""The largest files and tables that are read."""

from engine.errors import InputError
from engine.language import _

MAX_BYTES = 200 * 2**20
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
# Room for titles, headers and footers, which are counted before they can be told from data.
SPARE_ROWS = 100


def check_size(rows: int = 0, columns: int = 0) -> None:
    rows -= SPARE_ROWS
    if columns > MAX_COLUMNS:
        message = _("There are more than {limit:,} columns. Export fewer tags.")
        raise InputError(message.format(limit=MAX_COLUMNS))
    if rows > MAX_ROWS:
        message = _("There are more than {limit:,} rows. Export a shorter period or a longer step.")
        raise InputError(message.format(limit=MAX_ROWS))
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        message = _("There are more than {limit:,} cells. Export fewer tags or a shorter period.")
        raise InputError(message.format(limit=MAX_CELLS))
