"""Editing something that another window may change meanwhile. What is typed is kept until it is
saved or discarded, also while the person is on another page.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Generic, TypeVar

import streamlit as st
from pydantic import BaseModel
from streamlit.delta_generator import DeltaGenerator

from engine.base.errors import InputError
from engine.base.language import _
from pages.shared.actions import act, mark
from pages.shared.text import plain, show_error

Value = TypeVar("Value")


@dataclass
class Draft(Generic[Value]):
    title: str
    key: str
    """For the widgets. They keep it through this window's own saves."""
    seen: Value
    """What is stored, as this window last knew it."""
    typed: Value
    drawn: bool = True

    @property
    def unsaved(self) -> bool:
        return self.typed != self.seen

    def start_over(self, stored: Value, typed: Value) -> None:
        self.key, self.seen, self.typed = _new_key(stored), stored, typed


def edit(
    slot: str,
    title: str,
    stored: Value,
    ask: Callable[[Value, str], Value],
    save: Callable[[Value, Value], None],
    notices: DeltaGenerator | None = None,
) -> Draft[Value]:
    """`ask` draws the widgets, and `save` takes the value as seen and as typed.

    With `notices`, changes are saved as they are made, and trouble is told there. Without, a Save
    button follows the widgets.
    """
    if slot not in _drafts():
        _drafts()[slot] = Draft(title, _new_key(stored), stored, stored)
    draft: Draft[Value] = _drafts()[slot]
    before = draft.typed
    draft.title, draft.drawn, draft.typed = title, True, ask(draft.typed, draft.key)
    if stored == draft.typed:
        draft.seen = stored
    elif not draft.unsaved:
        st.toast(_("This was changed in another window. You now see it as it is."), duration="long")
        draft.start_over(stored, stored)
        st.rerun()

    def keep() -> None:
        save(draft.seen, draft.typed)
        draft.seen = draft.typed

    with notices or st.container():
        if stored != draft.seen:
            _offer_merge(slot, draft, stored, save)
        elif not notices:
            act(_("Save"), keep, (slot, stored), _("Saved."), type="primary")
        elif draft.unsaved:
            try:
                keep()
            except InputError as error:
                show_error(_("Your change is not saved. {reason}").format(reason=error))
        if draft.unsaved:
            act(_("Discard my change"), lambda: draft.start_over(stored, stored), (slot, "discard"))
    if notices and draft.unsaved and draft.typed != before:  # The notices may be out of sight.
        st.toast(_("Your change is not saved. See the top of the page."), icon=":material/warning:")
    return draft


def _offer_merge(
    slot: str, draft: Draft[Value], stored: Value, save: Callable[[Value, Value], None]
) -> None:
    def save_both() -> None:
        save(stored, both := merged(draft.seen, draft.typed, stored))
        draft.start_over(both, both)

    message = _(
        "Your change is not saved, because this was changed in another window. You can add yours "
        "to theirs: where you both changed the same setting, yours then counts."
    )
    st.warning(message, icon=":material/warning:")
    act(_("Save mine too"), save_both, (slot, "merge", stored), _("Saved."), type="primary")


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


def report_unsaved(place: DeltaGenerator) -> None:
    """Call once the page is drawn. Drafts that it did not draw are dropped, unless unsaved."""
    for slot, draft in list(_drafts().items()):
        if not draft.drawn and draft.unsaved:
            with place, st.container(horizontal=True, vertical_alignment="center"):
                message = _("You have a change that is not saved: {title}.")
                st.warning(plain(message.format(title=draft.title)), width="stretch")
                act(_("Discard my change"), partial(_drafts().pop, slot), (slot, "discard"))
        elif not draft.drawn:
            del _drafts()[slot]
        draft.drawn = False


def _drafts() -> dict[str, Draft[Any]]:
    return st.session_state.setdefault("drafts", {})


def _new_key(stored: object) -> str:
    """After a restart, the browser's values go only to widgets that start from the same value."""
    number = next(st.session_state.setdefault("drafts made", count()))
    return f"{mark(stored)}-{number}"
