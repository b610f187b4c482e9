"""The browser's language, unless the reader has chosen another."""

import streamlit as st

from engine.base.language import LANGUAGES, language


def set_language() -> None:
    """Call first in every script run, fragment and callback that shows text."""
    browser = (st.context.locale or "").partition("-")[0]
    wishes = (st.session_state.get("language"), st.query_params.get("lang"), browser, "en")
    code = next(wish for wish in wishes if wish in LANGUAGES)
    language.set(code)
    if code != (browser if browser in LANGUAGES else "en"):
        st.query_params["lang"] = code  # So that the choice survives a reload.
    else:
        st.query_params.pop("lang", None)


def show_language_switch() -> None:
    st.session_state["language"] = language.get()
    st.sidebar.segmented_control(
        "Language / 语言",
        LANGUAGES,
        format_func=LANGUAGES.__getitem__,
        key="language",
        required=True,
        label_visibility="collapsed",
        size="small",
    )


def relabelled(key: str) -> str:
    """For a choice whose options are translated. The browser knows a choice only by its label, so
    in a new language it must be told again.
    """
    state = st.session_state
    if key in state and state.get(f"language of {key}") != language.get():
        state[key] = state[key]
    state[f"language of {key}"] = language.get()
    return key
