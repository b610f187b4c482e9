"""Saving a study that others may have open too."""

from typing import NoReturn

import streamlit as st

from engine.study.definition import Study
from pages.shared.editing import expect
from pages.shared.visit import visitor
from stoker.studies.records import StudyRecord, revise_study
from stoker.web.lifespan import workspace


def save_study(record: StudyRecord, study: Study) -> None:
    # Cleaning is slow, so it goes first: a newer click then stops the script before it saves.
    workspace().library.prepared(record.dataset_id, study)
    expect(f"study-{record.id}", study)
    revise_study(workspace(), visitor(), record, study)


def revise(record: StudyRecord, **changes: object) -> NoReturn:
    save_study(record, record.study.model_copy(update=changes))
    st.rerun()
