"""Choosing a study's inputs among what may be hundreds of tags."""

from collections.abc import Sequence

import streamlit as st

from engine.base.language import _

_MOST_CHIPS = 20


def choose_inputs(
    label: str, candidates: Sequence[str], chosen: Sequence[str], key: str, disabled: bool = False
) -> tuple[str, ...]:
    """Many are counted and kept to a line, and one can be found by name to be taken out."""

    def take_out() -> None:
        tag, st.session_state[f"{key} out"] = st.session_state[f"{key} out"], None
        st.session_state[key] = [one for one in st.session_state[key] if one != tag]

    many = len(st.session_state.get(key, chosen)) > _MOST_CHIPS
    inputs = st.multiselect(
        label,
        candidates,
        chosen or None,
        key=key,
        placeholder=_("Choose the inputs"),
        disabled=disabled,
        wrap=not many,
    )
    if many:
        sentence = _("{count:,} of {tags:,} tags are inputs. To take one out, find it here:")
        st.selectbox(
            sentence.format(count=len(inputs), tags=len(candidates)),
            inputs,
            index=None,
            key=f"{key} out",
            on_change=take_out,
            placeholder=_("Type a tag's name"),
            disabled=disabled,
        )
    return tuple(inputs)
