"""Two changes to the same settings, put together."""

from typing import Any

from pydantic import BaseModel


def merged(before: Any, mine: Any, theirs: Any) -> Any:
    """Their value with my changes, setting by setting and tag by tag."""
    if mine == before:
        return theirs
    if theirs == before or None in (before, mine, theirs):
        return mine
    if isinstance(mine, BaseModel):
        return mine.model_copy(update=merged(dict(before), dict(mine), dict(theirs)))
    if isinstance(mine, tuple):
        by_name = (
            {getattr(item, "tag", item): item for item in one} for one in (before, mine, theirs)
        )
        return tuple(merged(*by_name).values())
    if isinstance(mine, dict):
        both = {
            name: merged(before.get(name), mine.get(name), theirs.get(name))
            for name in theirs | mine
        }
        return {n: one for n, one in both.items() if one is not None or (n in mine and n in theirs)}
    return mine
