"""Editing something that another window may change meanwhile. What is typed is kept until it is
saved or discarded, also while the person is on another page.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.merging import merged
from pages.shared.actions import act, mark
from pages.shared.text import plain, show_error

Value = TypeVar("Value")


@dataclass
class Draft(Generic[Value]):
    title: str
    seen: Value
    """What is stored, as this window last knew it."""
    typed: Value
    origin: str
    """What the widgets started from. It is in their keys, so that after a restart the values in
    the browser go only to widgets that start from the same.
    """
    drawn: bool = True

    @property
    def unsaved(self) -> bool:
        return self.typed != self.seen

    def start_over(self, stored: Value) -> None:
        """With new widgets, also if the value is the same."""
        again = self.origin.startswith(mark(stored))
        self.origin = self.origin + "+" if again else mark(stored)
        self.seen = self.typed = stored


def edit(
    slot: str,
    title: str,
    stored: Value,
    ask: Callable[[Value, str], Value],
    save: Callable[[Value, Value], Value | None],
    notices: DeltaGenerator | None = None,
    refusal: str = "",
) -> Draft[Value]:
    """`ask` draws the widgets, and `save` takes the value as seen and as typed. It may give back
    what it has stored, if that can be more than was typed; `ask` must then renew those widgets.

    With `notices`, changes are saved as they are made, and trouble is told there. Without, a Save
    button follows the widgets. `refusal` says why nothing can be saved any more.
    """
    if slot not in _drafts():
        _drafts()[slot] = Draft(title, stored, stored, mark(stored))
    draft: Draft[Value] = _drafts()[slot]
    before = draft.typed
    draft.title, draft.drawn, draft.typed = title, True, ask(draft.typed, f"{slot} {draft.origin}")
    if stored == draft.typed:
        draft.seen = stored
    elif not draft.unsaved:
        st.toast(_("This was changed in another window. You now see it as it is."), duration="long")
        draft.start_over(stored)
        st.rerun()

    def save_and_start_over() -> None:
        draft.start_over(save(draft.seen, draft.typed) or draft.typed)

    with notices or st.container():
        if refusal and draft.unsaved:
            show_error(_("Your change is not saved. {reason}").format(reason=refusal))
        elif stored != draft.seen:
            _offer_merge(slot, draft, stored, save)
        elif not notices:
            act(_("Save"), save_and_start_over, (slot, stored), _("Saved."), type="primary")
        elif draft.unsaved:
            try:
                draft.seen = save(draft.seen, draft.typed) or draft.typed
            except InputError as error:
                show_error(_("Your change is not saved. {reason}").format(reason=error))
            else:
                if draft.unsaved:  # The widgets stay, since more typing may be on its way.
                    draft.typed = draft.seen
                    st.rerun()
        if draft.unsaved:
            _offer_discard(slot, partial(draft.start_over, stored))
    if notices and draft.unsaved and draft.typed != before:  # The notices may be out of sight.
        st.toast(_("Your change is not saved. See the top of the page."), icon=":material/warning:")
    return draft


def _offer_discard(slot: str, discard: Callable[[], object]) -> None:
    act(_("Discard my change"), discard, (slot, "discard"), type="tertiary", icon=":material/undo:")


def _offer_merge(
    slot: str, draft: Draft[Value], stored: Value, save: Callable[[Value, Value], Value | None]
) -> None:
    def save_both() -> None:
        both = merged(draft.seen, draft.typed, stored)
        draft.start_over(save(stored, both) or both)

    message = _(
        "Your change is not saved, because this was changed in another window. You can add yours "
        "to theirs: where you both changed the same setting, yours then counts."
    )
    st.warning(message, icon=":material/warning:")
    act(_("Save mine too"), save_both, (slot, "merge", stored), _("Saved."), type="primary")


def report_unsaved(place: DeltaGenerator) -> None:
    """Call once the page is drawn. Drafts that it did not draw are dropped, unless unsaved."""
    for slot, draft in list(_drafts().items()):
        if not draft.drawn and draft.unsaved:
            with place, st.container(horizontal=True, vertical_alignment="center"):
                message = _("You have a change that is not saved: {title}.")
                st.warning(plain(message.format(title=draft.title)), width="stretch")
                _offer_discard(slot, partial(_drafts().pop, slot))
        elif not draft.drawn:
            del _drafts()[slot]
        draft.drawn = False


def _drafts() -> dict[str, Draft[Any]]:
    return st.session_state.setdefault("drafts", {})
