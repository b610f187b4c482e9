"""Editing a study that others may have open too."""

from dataclasses import replace
from typing import Self

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.base.language import _
from engine.base.schema import Frozen
from engine.study.definition import Study
from pages.clean.recipe_form import ask_study
from pages.shared.editing import Draft, edit
from pages.shared.text import plain
from pages.shared.visit import visitor
from stoker.reports.cleaning import followed_sentence
from stoker.studies.records import StudyRecord, revise_study
from stoker.web.lifespan import workspace


class Cleaning(Frozen):
    """What the page shows of a study. Someone who starts training it changes that too."""

    study: Study
    frozen: bool

    def changed(self, **changes: object) -> Self:
        return self.model_copy(update={"study": self.study.model_copy(update=changes)})


def edit_study(record: StudyRecord, notices: DeltaGenerator) -> Draft[Cleaning]:
    table = workspace().library.table(record.dataset_id)
    proposed = workspace().library.proposal(record.dataset_id, record.study).study

    def ask(shown: Cleaning, key: str) -> Cleaning:
        study = ask_study(shown.study, proposed, table, key, shown.frozen)
        return shown if shown.frozen else Cleaning(study=study, frozen=False)

    def save(seen: Cleaning, typed: Cleaning) -> Cleaning:
        saved = revise_study(workspace(), visitor(), replace(record, study=seen.study), typed.study)
        if saved != typed.study:
            news = plain(followed_sentence(typed.study, saved))
            st.toast(news, icon=":material/lightbulb:", duration="infinite")
        return Cleaning(study=saved, frozen=False)

    stored = Cleaning(study=record.study, frozen=record.frozen)
    title = " · ".join((_("Clean"), record.name))
    refusal = _("This study has runs, so it can no longer change. Make a copy of it.")
    return edit(f"study {record.id}", title, stored, ask, save, notices, refusal * record.frozen)


def revise(draft: Draft[Cleaning], **changes: object) -> None:
    """It is saved as the page is drawn again, like any other change."""
    draft.typed = draft.typed.changed(**changes)
