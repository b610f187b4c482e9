"""The names that people give to sensors, accounts and tokens."""

from engine.base.errors import InputError
from engine.base.language import _

_LONGEST = 80


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST or not name.isprintable():
        raise InputError(_("Give a name of up to {most} characters.").format(most=_LONGEST))
    return name
