"""A run's errors on its study's rows, laid out for drawing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analysis.bands import errors_by_band, find_load
from engine.analysis.explanation import Explanation
from engine.analysis.findings import Finding, diagnose, report_on_test
from engine.base.formatting import titled
from engine.base.language import _
from engine.base.schema import Floats
from engine.data.split import Part
from engine.data.table import Table
from engine.data.tags import Tag, numbers
from engine.model.model import Model
from engine.study.prepared import Prepared
from engine.training.fitting import Trace
from stoker.server.library import Library
from stoker.server.workspace import Workspace
from store.blobs import DamagedError
from store.database import GoneError
from store.runs import RunRecord, load_predicted, load_trace, ranked_runs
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
    """One run's best seed, on one target.

    Each of the run's files is read when it is first needed, so a damaged one costs only its uses.
    """

    workspace: Workspace
    record: StudyRecord
    run_id: int
    target: int
    prepared: Prepared

    @classmethod
    def load(cls, workspace: Workspace, record: StudyRecord, run_id: int, target: int) -> "Review":
        prepared = workspace.library.prepared(record.dataset_id, record.study)
        return cls(workspace, record, run_id, target, prepared)

    @cached_property
    def run(self) -> RunRecord:
        for run in ranked_runs(self.workspace.database, self.record.id):
            if run.id == self.run_id:
                return run
        raise GoneError

    @property
    def model(self) -> Model:
        return self.workspace.library.model(self.run_id)

    @cached_property
    def trace(self) -> Trace:
        return load_trace(self.workspace.database, self.run_id)

    @cached_property
    def predicted(self) -> Floats:
        """By the model that was scored, before any refit."""
        return load_predicted(self.workspace.database, self.run_id)

    @property
    def table(self) -> Table:
        return self.workspace.library.table(self.record.dataset_id)

    @property
    def tag(self) -> Tag:
        return self.prepared.cleaner.targets[self.target]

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
        """As the model got it. A tag that is no input comes as it was recorded."""
        cleaner = self.prepared.cleaner
        if any(one.name == tag for one in cleaner.inputs):
            return self.prepared.for_scoring.x[:, cleaner.column_of(tag)]
        return numbers(self.table.values[tag])[self.prepared.order]

    def band_tags(self) -> dict[str, str]:
        """The names and labels of the tags that the errors can be banded by."""
        return {tag: self.band_label(tag) for tag in self.table.tags if self.table.is_number(tag)}

    def load_tag(self) -> str:
        """Empty if none can be told."""
        return find_load(self.table, self.record.study) or ""

    def bands(self, tag: str) -> pd.DataFrame:
        """On rows that it did not train on. Without a tag, the bands are of the prediction."""
        rows = self.rows
        by = self.input(tag) if tag else rows["predicted"].to_numpy()
        unseen = (rows["part"] != Part.TRAINING).to_numpy()
        return errors_by_band(by[unseen], rows["residual"].to_numpy()[unseen])

    def band_label(self, tag: str) -> str:
        if not tag:
            return _("Predicted {tag}").format(tag=self.tag.label)
        return titled(tag, self.table.units.get(tag, ""))

    def explanation(self) -> Explanation:
        cleaner, rows = self.model.cleaner, np.flatnonzero(self.prepared.rows(Part.TRAINING))
        history = self.prepared.for_training
        if cleaner != self.prepared.cleaner:  # A refit may have met further states.
            history = cleaner.finish(cleaner.screen(self.table))
        return Explanation(self.model, history, rows, self.target)

    def findings(self) -> list[Finding]:
        """A check that lacks its file is itself a finding, so that silence means all is well."""
        found = input_findings(self.workspace.library, self.record)

        @contextmanager
        def damage_noted() -> Iterator[None]:
            try:
                yield
            except DamagedError as error:
                found.append(Finding(_("Some checks cannot be made"), str(error)))

        training_rmse, trace = np.inf, Trace()  # Neither of these gives rise to a finding.
        with damage_noted():
            training_rmse = self.model.provenance.metrics(self.tag.name, Part.TRAINING).rmse
            found += report_on_test(self.model, self.target)
        with damage_noted():
            trace = self.trace
        with damage_noted():
            found += diagnose(self.prepared, self.predicted, self.target, training_rmse, trace)
        return found
