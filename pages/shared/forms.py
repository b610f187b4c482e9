"""Widgets made from typed settings."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from engine.base.language import _, language
from engine.base.options import Option, spell
from pages.shared.language import relabelled
from pages.shared.text import plain
from stoker.web.session import this_session

Value = TypeVar("Value")


def ask(option: Option, key: str, value: Any, **options: Any) -> Any:
    """A blank means None, where the setting allows it."""
    key = f"{key}-{option.name}"
    options |= {"label": plain(_(option.title)), "help": plain(_(option.help)) or None, "key": key}
    if option.kind is bool and not option.optional:
        return st.toggle(value=value, **options)
    if option.kind is str and not option.choices:
        return st.text_input(value=value or "", **options) or None
    if option.optional:
        options["placeholder"] = _("Automatic")
    if option.kind is bool or option.choices:
        choices: list[Any] = list(option.choices) or [True, False]
        index = None if value is None else choices.index(value)
        relabelled(key)
        return st.selectbox(options=choices, index=index, format_func=spell, **options)
    least, most, value = (
        None if number is None else option.kind(number)
        for number in (option.least, option.most, value)
    )
    options |= {"min_value": least, "max_value": most}
    options |= {"step": 1} if option.kind is int else {"format": "%g"}
    return (ask_number if option.optional else st.number_input)(value=value, **options)


def ask_number(label: str, key: str, value: float | None, **options: Any) -> Any:
    """One that can be cleared. Given as the widget's own default, the value would come back."""
    if options.get("disabled") or key not in this_session().inherited:
        st.session_state.setdefault(key, value)
    return st.number_input(label, value=None, key=key, **options)


def remembered(slot: str, key: Hashable, compute: Callable[[], Value]) -> Value:
    """Cache one result per `slot` in this browser tab, until `key` or the language changes."""
    key = key, language.get()
    if slot not in st.session_state or st.session_state[slot][0] != key:
        st.session_state[slot] = key, compute()
    return st.session_state[slot][1]


def ask_independent(key: str, value: bool = False, **options: Any) -> bool:
    return st.toggle(
        _("Rows are independent samples"),
        value,
        key=key,
        **options,
        help=_(
            "Turn this on only if the order of the rows means nothing; they are then shuffled. "
            "Shuffling a history lets a model peek at its test period, and flatters it."
        ),
    )
