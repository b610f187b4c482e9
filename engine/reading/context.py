"""What guides the reading of a sheet, and what the reader has to say about it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.schema import Frozen
from engine.data.table import ReadOptions

LISTED = 6


class Question(InputError):
    """The file can be read in two ways. The field `option` of ReadOptions says which is meant."""

    # The default lets pickle rebuild the error from its message, and then restore the option.
    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class NoValues(InputError):
    """This sheet holds no table, though another may."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message or _("It has no rows of values. Check that the export holds data.")
        )


class KnownTag(Frozen):
    unit: str = ""
    is_text: bool = False
    has_percent_signs: bool = False
    span: tuple[float, float] | None = None
    sentinels: tuple[float, ...] = ()


class Remembered(Frozen):
    """How the training files were read, for what a short shift cannot show by itself."""

    options: ReadOptions = Field(default_factory=ReadOptions)
    tags: dict[str, KnownTag] = Field(default_factory=dict)

    @property
    def units(self) -> dict[str, str]:
        return {name: tag.unit for name, tag in self.tags.items()}


@dataclass
class Context:
    options: ReadOptions
    """The user's choices, which override what is detected."""
    habits: ReadOptions
    """How related files were read. Used only where this one is ambiguous."""
    notes: list[str] = field(default_factory=list)
    decided: dict[str, Any] = field(default_factory=dict)
    line_lengths: list[int] = field(default_factory=list)
    """How many cells, blank ones too, the first lines of a text file hold."""


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Prefix any InputError with the file or sheet that caused it."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def listed(items: Iterable[object]) -> str:
    names = [str(item) for item in items]
    shown = ", ".join(names[:LISTED])
    if len(names) <= LISTED:
        return shown
    return _("{items} and {count} more").format(items=shown, count=len(names) - LISTED)


def quoted(names: Iterable[str]) -> str:
    return listed(f"“{name}”" for name in names)
