"""Users' text stays text, and numbers get sensible digits."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.base.errors import InputError
from engine.base.formatting import decimals
from engine.base.frames import usual_size

Subject = TypeVar("Subject")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Even when escaped, Streamlit rewrites arrows and dashes, links addresses and draws :icons:.
_REWRITTEN = re.compile(r"(?<=[-<>~])(?=[-=>])|(?<=:)(?=[/A-Za-z+])|(?<=www)(?=\.)|(?<=@)")
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """For any label or message that Streamlit would read as Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(_WORD_JOINER, " ".join(str(text).split())))


class PageEnd(BaseException):
    """Nothing more of the page is drawn. Unlike `st.stop`, it lets the app finish its own part."""


def show_error(error: object) -> None:
    st.error(plain(error), icon=":material/error:")


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show_error(error)


def say(warning: str) -> None:
    """It heads the page when that is next drawn."""
    st.session_state["news"] = warning


def show_news(worry: str) -> DeltaGenerator:
    """Their place is drawn even when empty, so that the elements below keep theirs."""
    with (place := st.container()):
        for warning in filter(None, (worry, st.session_state.pop("news", ""))):
            st.warning(plain(warning))
    return place


def show_tabs(
    views: Mapping[str, Callable[[Subject], None]], subject: Subject, first: int = 0
) -> None:
    """Only the open tab is drawn."""
    tabs = st.tabs(
        list(views),
        default=list(views)[first],
        on_change="rerun",
        key=f"tabs of {next(iter(views))}",
    )
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view(subject)


def show_figures(figures: Mapping[str, str]) -> None:
    with st.grid(len(figures), min_column_width=150):
        for title, figure in figures.items():
            st.metric(plain(title), plain(figure), border=True)


def list_row(title: str, *facts: str) -> DeltaGenerator:
    """One entry of a list. The caller adds its buttons to the container returned."""
    row = st.container(border=True, horizontal=True, vertical_alignment="center")
    row.markdown(f"**{plain(title)}** · {plain(' · '.join(filter(None, facts)))}", width="stretch")
    return row


def show_table(frame: pd.DataFrame, most_pixels: int | None = None, **options: Any) -> None:
    """Each column of numbers gets the digits that suit its size."""
    columns: dict[Any, Any] = {
        name: st.column_config.NumberColumn(
            format=f"%,.{decimals(usual_size(column)) if column.dtype.kind == 'f' else 0}f"
        )
        for name, column in frame.select_dtypes("number").items()
    }
    columns |= options.pop("column_config", {})
    if most_pixels:
        options["height"] = min(most_pixels, 37 + 35 * len(frame))  # The header, and each row.
    st.dataframe(frame, hide_index=True, placeholder="", column_config=columns, **options)
