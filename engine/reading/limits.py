"""The largest files and tables that are read."""

from engine.base.errors import InputError
from engine.base.language import _

MAX_BYTES = 200 * 2**20
MAX_TOTAL_BYTES = 1000 * 2**20
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
# Room for titles, headers and footers, which are counted before they can be told from data.
SPARE_ROWS = 100
MAX_UNPACKED_BYTES = 2 * 2**30
# Sheets of numbers unpack to 5 to 30 times their size.
MAX_EXPANSION = 100
SMALL_BYTES = 2**26


class TooLarge(InputError):
    """A limit is exceeded, so other reading options are not worth trying."""


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        message = _("It is larger than {limit} MB. Export fewer tags or a shorter period.")
        raise TooLarge(message.format(limit=MAX_BYTES // 2**20))


def check_total_bytes(size: int) -> None:
    if size > MAX_TOTAL_BYTES:
        message = _("Together the files are larger than {limit:,} MB. Choose fewer of them.")
        raise TooLarge(message.format(limit=MAX_TOTAL_BYTES // 2**20))


def check_unpacked(size: int, packed: int) -> None:
    if size > min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, MAX_EXPANSION * packed)):
        message = _("It unpacks to {size:,} MB, which is too large. Export the data as CSV.")
        raise TooLarge(message.format(size=size // 2**20))


def check_size(rows: int = 0, columns: int = 0) -> None:
    rows -= SPARE_ROWS
    if columns > MAX_COLUMNS:
        message = _("There are more than {limit:,} columns. Export fewer tags.")
        raise TooLarge(message.format(limit=MAX_COLUMNS))
    if rows > MAX_ROWS:
        message = _("There are more than {limit:,} rows. Export a shorter period or a longer step.")
        raise TooLarge(message.format(limit=MAX_ROWS))
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        message = _("There are more than {limit:,} cells. Export fewer tags or a shorter period.")
        raise TooLarge(message.format(limit=MAX_CELLS))
