"""Saving a study from a page that others may have open too."""

from typing import NoReturn

import streamlit as st

from engine.base.language import _
from engine.study.definition import Study
from pages.shared.visit import visitor
from stoker.studies.records import revise_study
from stoker.web.lifespan import workspace
from store.studies import StudyRecord


def edition(slot: str, stored: object) -> str:
    """A key for widgets, which changes when someone else changes what they edit.

    So a stale window shows the new values, and cannot put its old ones back.
    """
    known, number = st.session_state.get(f"seen {slot}", ([stored], 0))
    if stored not in known:
        number += 1
        st.toast(_("This was changed in another window. You now see it as it is."), duration="long")
    st.session_state[f"seen {slot}"] = [stored], number
    return f"{slot}-{number}"


def expect(slot: str, value: object) -> None:
    """Before saving it, since a quick second click can stop the run on either side of the save."""
    st.session_state[f"seen {slot}"][0].append(value)


def save_study(record: StudyRecord, study: Study) -> None:
    # The slow part goes first: a run that a newer click has overtaken then stops before it saves.
    workspace().library.prepared(record.dataset_id, study)
    expect(f"study-{record.id}", study)
    revise_study(workspace(), visitor(), record, study)


def revise(record: StudyRecord, study: Study) -> NoReturn:
    save_study(record, study)
    st.rerun()
