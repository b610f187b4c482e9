"""User-facing text, in the language of whoever is being served."""

import io
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")
LANGUAGES = {"en": "English", "zh": "简体中文"}
CATALOGUES = Path(__file__).parents[1] / "locale"
language = ContextVar("language", default="en")


def _(message: str) -> str:
    return _catalogue(language.get()).gettext(message) if message else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(language.get()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for extraction; it is passed through `_` when shown."""
    return message


def in_this_language(task: Callable[[], Result]) -> Callable[[], Result]:
    """For a task that another thread or process will run."""
    return partial(_speaking, language.get(), task)


def _speaking(code: str, task: Callable[[], Result]) -> Result:
    before = language.set(code)
    try:
        return task()
    finally:
        language.reset(before)


@cache
def _catalogue(code: str) -> NullTranslations:
    """Compiled on first use, so that no built file can fall behind its source."""
    if code == "en":
        return NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with (CATALOGUES / f"{code}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))
