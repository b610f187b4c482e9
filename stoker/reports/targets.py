"""What is said of a history's targets: which values are measurements, and where the level moved."""

from collections.abc import Iterator

import pandas as pd

from engine.analysis.findings import Finding
from engine.base.formatting import place, quantity
from engine.base.language import _
from engine.study.prepared import Prepared
from engine.study.recipe import NewLevel


def about_targets(prepared: Prepared) -> Iterator[Finding]:
    for one in prepared.measurements:
        if sentences := one.sentences():
            title = _("Not every value of “{tag}” is a measurement").format(tag=one.tag)
            yield Finding(title, " ".join(sentences))
    for level in prepared.study.recipe.new_levels:
        title = _("Earlier measurements of “{tag}” are moved").format(tag=level.tag)
        yield Finding(title, level_note(level, prepared))
    for tag in prepared.cleaner.targets:
        for at, size in steps_of(prepared, tag.name):
            title = (
                _("“{tag}” steps up by {size} at {place}")
                if size > 0
                else _("“{tag}” steps down by {size} at {place}")
            )
            facts = {"tag": tag.name, "size": quantity(abs(size), tag.unit), "place": place(at)}
            yield Finding(title.format(**facts), _advice(prepared))


def level_note(level: NewLevel, prepared: Prepared) -> str:
    cleaner = prepared.cleaner
    at = pd.Timestamp(level.position, unit="ms") if cleaner.step else level.position
    size = quantity(level.size, cleaner.targets[prepared.study.targets.index(level.tag)].unit)
    return _(
        "“{tag}” has moved by {size} since {place}. All earlier measurements are moved by that, "
        "so the challenger learns the new level. If an instrument is at fault, mend it instead."
    ).format(tag=level.tag, size=size, place=place(at))


def steps_of(prepared: Prepared, tag: str) -> list[tuple[pd.Timestamp | int, float]]:
    """The time or row number of each lasting step, and its size."""
    timed = prepared.cleaner.step is not None
    return [
        (pd.Timestamp(position, unit="ms") if timed else position, step.size)
        for step in prepared.steps
        if prepared.cleaner.targets[step.target].name == tag
        for position in [int(prepared.position[step.row])]
    ]


def _advice(prepared: Prepared) -> str:
    if prepared.study.recipe.newest_level:
        return _(
            "The step lasts and no input explains it, as after an overhaul. It may spoil the "
            "scores, but the refitted model starts from the newest level. If an instrument is at "
            "fault, exclude that period."
        )
    return _(
        "The step lasts and no input explains it, as after an overhaul. The model will mix both "
        "levels: start from the newest level, or exclude a period."
    )
