"""Files that are made only when their button is pressed."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from engine.base.language import _, in_this_language
from pages.shared.visit import while_allowed
from stoker import sample


def offer(label: str, make: Callable[[], bytes], name: str, **options: Any) -> None:
    safe = re.sub(r"[^\w.-]+", "_", name).lstrip("._")[-120:]
    options.setdefault("icon", ":material/download:")
    st.download_button(
        label, in_this_language(while_allowed(make)), safe, on_click="ignore", **options
    )


def named_after(file: str, ending: str) -> str:
    return PurePath(file).stem + ending


def offer_history() -> None:
    offer(_("Sample history"), sample.history_workbook, sample.HISTORY_NAME)


def offer_shift() -> None:
    offer(_("Sample shift"), sample.shift_workbook, sample.SHIFT_NAME)
