"""Marks for user-facing text. Every module takes them from here, so one place picks a language."""

from gettext import gettext as _
from gettext import ngettext

__all__ = ["N_", "_", "ngettext"]


def N_(message: str) -> str:
    """Mark a constant for extraction; it is passed through `_` when shown."""
    return message
