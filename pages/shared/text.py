"""Users' text stays text, and numbers get sensible digits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from engine.errors import InputError
from engine.formatting import decimals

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


def file_name(name: str, ending: str) -> str:
    return re.sub(r"[^\w.-]+", "_", PurePath(name).stem).strip("._")[:80] + ending


def show_table(frame: pd.DataFrame, **options: Any) -> None:
    """Each column of numbers gets the digits that suit its size."""
    columns: dict[Any, Any] = {
        name: st.column_config.NumberColumn(
            format=f"%,.{decimals(column.abs().median()) if column.dtype.kind == 'f' else 0}f"
        )
        for name, column in frame.select_dtypes("number").items()
    }
    columns |= options.pop("column_config", {})
    st.dataframe(frame, hide_index=True, placeholder="", column_config=columns, **options)
