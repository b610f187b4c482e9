"""Uploading files, and correcting how they are read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import uuid4

import streamlit as st

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.options import build, options_of
from engine.data.table import ReadOptions, Source, Table
from engine.reading import SUFFIXES
from pages.shared.forms import ask, remembered
from pages.shared.text import PageEnd, plain
from stoker.reports.summaries import table_sentence

_OPTIONS = options_of(ReadOptions.model_fields)


@dataclass(frozen=True)
class Upload:
    files_key: str
    key: str
    """Changes with the files, as `files_key` does, and with how they are read."""
    sources: Sequence[Source]
    table: Table


def file_key(slot: str) -> str:
    """A server that has restarted has lost the files, so their widget must start empty too."""
    return slot + st.session_state.setdefault("visit", uuid4().hex)


def upload_table(
    label: str,
    slot: str,
    read: Callable[[Sequence[Source], ReadOptions], Table],
    about: object = "",
) -> Upload | None:
    """None until files are given. If they cannot be read, the page ends with the reason."""
    files = st.file_uploader(
        label,
        type=SUFFIXES,
        accept_multiple_files=True,
        key=file_key(slot),
        on_change=_forget_upload,
    )
    if not files:
        return None
    key = "+".join(file.file_id for file in files)
    sources = [Source(file.name, file.getvalue()) for file in files]
    # The corrections are drawn below, once the file has told us its sheets and columns.
    chosen = {name: st.session_state.get(f"{key}-{name}") for name in ("sheets", *_OPTIONS)}
    options = build(ReadOptions, {name: v for name, v in chosen.items() if v not in (None, "")})

    def attempt() -> Table | InputError:
        try:
            with st.spinner(_("Reading the file")):
                return read(sources, options)
        except InputError as error:
            return error

    outcome = remembered(f"{slot} table", (key, options, about), attempt)
    if isinstance(outcome, InputError):
        st.error(plain(outcome), icon=":material/error:")
        _ask_corrections(key, None, getattr(outcome, "option", None))
        raise PageEnd
    _ask_corrections(key, outcome, None)
    return Upload(key, f"{key}-{hash(options)}", sources, outcome)


def _forget_upload() -> None:
    """The address may name a stored shift, which is no longer the one on the page."""
    st.query_params.pop("upload", None)


def show_reading(table: Table) -> None:
    """How the file was understood."""
    notes = "\n".join(f"- {plain(note)}" for note in table.notes)
    st.info(notes, title=plain(table_sentence(table)), icon=":material/table:")


def _ask_corrections(key: str, table: Table | None, question: str | None) -> None:
    sheets, columns = st.session_state.setdefault(f"{key} choices", ({}, {}))
    if table is not None:
        sheets |= dict.fromkeys(table.sheets)
        columns |= dict.fromkeys([*([] if table.time is None else [table.time.name]), *table.tags])
    if question in _OPTIONS:
        ask(_OPTIONS[question], key, None)
    title = _("Correct how the file is read")
    if len(sheets) > 1:
        title = _("Choose a sheet, or correct how the file is read")
    with st.expander(title, table is None and question is None, icon=":material/tune:"):
        if len(sheets) > 1:
            st.multiselect(
                _("Sheet"),
                sheets,
                key=f"{key}-sheets",
                placeholder=", ".join(table.decided.sheets) if table is not None else None,
                help=_("Choose several only if they are parts of one history."),
                select_all=False,
            )
        with st.grid(4, min_column_width=170, vertical_alignment="bottom"):
            st.selectbox(
                _(_OPTIONS["time_column"].title),
                columns,
                index=None,
                key=f"{key}-time_column" if question != "time_column" else None,
                placeholder=_("Automatic"),
                accept_new_options=True,
            )
            for name, option in _OPTIONS.items():
                if name not in (question, "time_column"):
                    ask(option, key, None)
