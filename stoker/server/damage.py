"""Telling people what damaged files have cost, and what to do about it."""

from collections.abc import Sequence

from engine.base.language import _
from store.damage import Loss

_MOST_NAMED = 5


def what_is_lost(losses: Sequence[Loss], most: int = _MOST_NAMED) -> str:
    named = [str(loss) for loss in losses[:most]]
    if more := len(losses[most:]):
        named.append(_("and {:,} more").format(more))
    return _("Stored files are missing or damaged for {}.").format(", ".join(named))


def remedies() -> str:
    return _(
        "Upload the same file again, or have an engineer delete what is damaged on the Storage "
        "page, or an administrator restore an older backup."
    )
