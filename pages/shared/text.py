"""Users' text stays text, and numbers get sensible digits."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NoReturn, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.base.errors import InputError
from engine.base.formatting import decimals
from engine.base.language import _

Subject = TypeVar("Subject")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Even when escaped, Streamlit rewrites arrows and dashes, links addresses and draws :icons:.
_REWRITTEN = re.compile(r"(?<=[-<>~])(?=[-=>])|(?<=:)(?=[/A-Za-z+])|(?<=www)(?=\.)|(?<=@)")
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """For any label or message that Streamlit would read as Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(_WORD_JOINER, " ".join(str(text).split())))


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


def rerun_saying(message: str, kind: Literal["warning", "success"] = "warning") -> NoReturn:
    st.session_state["news"] = kind, message
    st.rerun()


def show_news(worry: str) -> None:
    """The placeholder is drawn even when empty, so that the elements below keep their place."""
    place = st.empty()
    if worry:
        place.warning(worry)
    if news := st.session_state.pop("news", None):
        (place.warning if news[0] == "warning" else place.success)(plain(news[1]))


def confirmed(label: str, consequence: str, key: str, **options: Any) -> bool:
    """A delete button that asks first. Name the item in `key`, so a late click hits no other."""
    final = _("This cannot be undone.")
    with st.popover(label, icon=":material/delete:", key=f"ask {key}", **options):
        st.write(plain(f"{consequence} {final}"))
        return st.button(_("Delete it"), key=f"delete {key}", type="primary")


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
            format=f"%,.{decimals(column.abs().median()) if column.dtype.kind == 'f' else 0}f"
        )
        for name, column in frame.select_dtypes("number").items()
    }
    columns |= options.pop("column_config", {})
    if most_pixels:
        options["height"] = min(most_pixels, 37 + 35 * len(frame))  # The header, and each row.
    st.dataframe(frame, hide_index=True, placeholder="", column_config=columns, **options)
