"""A run's errors on its study's rows, laid out for drawing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analysis.explanation import Explanation
from engine.analysis.findings import Finding, diagnose, report_on_test
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.split import Part
from engine.data.table import Table
from engine.data.tags import Tag
from engine.model.model import Model
from engine.study.prepared import Prepared
from engine.training.fitting import Trace
from stoker.server.library import Library
from stoker.server.workspace import Workspace
from store.runs import load_predicted, load_trace
from store.studies import StudyRecord


def along(position: Floats, timed: bool) -> pd.Index:
    """Positions as a chart's axis: times, or row numbers."""
    return pd.to_datetime(position, unit="ms") if timed else pd.Index(position)


def input_findings(library: Library, record: StudyRecord) -> list[Finding]:
    """What may make every score too good: a target's formula, or a leak that was restored."""
    proposal = library.proposal(record.dataset_id, record.study)
    left_out = proposal.left_out
    return [Finding(one.title, one.advice) for one in proposal.relearned(record.study)] + [
        Finding(_("“{tag}” is an input, against Stoker's advice").format(tag=tag), left_out[tag])
        for tag in record.study.inputs
        if tag in left_out
    ]


@dataclass(frozen=True)
class Review:
    """One run's best seed, on one target."""

    run_id: int
    prepared: Prepared
    model: Model
    trace: Trace
    predicted: Floats
    target: int
    record: StudyRecord
    library: Library

    @classmethod
    def load(cls, workspace: Workspace, record: StudyRecord, run_id: int, target: int) -> "Review":
        return cls(
            run_id,
            workspace.library.prepared(record.dataset_id, record.study),
            workspace.library.model(run_id),
            load_trace(workspace.database, run_id),
            load_predicted(workspace.database, run_id),
            target,
            record,
            workspace.library,
        )

    @property
    def table(self) -> Table:
        return self.library.table(self.record.dataset_id)

    @property
    def tag(self) -> Tag:
        return self.model.cleaner.targets[self.target]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every row in time order; removed ones are blank, so that lines break there."""
        prepared = self.prepared
        measured, predicted = (
            np.where(prepared.kept, values[:, self.target], np.nan)
            for values in (prepared.for_scoring.y, self.predicted)
        )
        # With folds, each row outside the test is predicted by the member that it validated.
        part = prepared.part.clip(Part.VALIDATION) if prepared.study.split.folded else prepared.part
        return pd.DataFrame(
            {
                "measured": measured,
                "predicted": predicted,
                "residual": measured - predicted,
                "part": part,
            },
            index=along(prepared.position, prepared.cleaner.step is not None),
        )

    def input(self, tag: str) -> Floats:
        return self.prepared.for_scoring.x[:, self.prepared.cleaner.column_of(tag)]

    def explanation(self) -> Explanation:
        cleaner, rows = self.model.cleaner, np.flatnonzero(self.prepared.rows(Part.TRAINING))
        history = self.prepared.for_training
        if cleaner != self.prepared.cleaner:  # A refit may have met further states.
            history = cleaner.finish(cleaner.screen(self.table))
        return Explanation(self.model, history, rows, self.target)

    def findings(self) -> list[Finding]:
        training = self.model.provenance.metrics(self.tag.name, Part.TRAINING)
        found = diagnose(self.prepared, self.predicted, self.target, training.rmse, self.trace)
        return [
            *input_findings(self.library, self.record),
            *report_on_test(self.model, self.target),
            *found,
        ]
