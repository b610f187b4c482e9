"""The simulated workbooks, for those who have no file at hand."""

from collections.abc import Callable

import streamlit as st

from engine.language import _
from stoker import sample


def offer_history() -> None:
    _offer(_("Sample history"), sample.history_workbook, sample.HISTORY_NAME)


def offer_shift() -> None:
    _offer(_("Sample shift"), sample.shift_workbook, sample.SHIFT_NAME)


def _offer(label: str, make: Callable[[], bytes], name: str) -> None:
    st.download_button(label, make, name, icon=":material/download:", on_click="ignore")
