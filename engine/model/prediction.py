"""A shift predicted with a model: one row out for each data row in, in the file's order."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base.errors import InputError
from engine.base.formatting import duration
from engine.base.language import _, ngettext
from engine.data.gaps import ahead, hold
from engine.data.rows import stack
from engine.data.table import Table
from engine.data.tags import numbers
from engine.data.timeline import sampling_step
from engine.model.model import Model
from engine.model.result import Prediction
from engine.model.trust import judge
from engine.reading import match_tags
from engine.reading.context import listed

_COARSEST = 3.5
"""Of the history's interval. Filters follow the clock, but cannot recover what was not sampled."""


def predict(model: Model, table: Table) -> Prediction:
    return predict_matched(model, by_model_names(model, table))


def predict_matched(model: Model, shift: Table, earlier: Table | None = None) -> Prediction:
    """Both are under the model's names. `earlier` rows give history and lab values, no result."""
    cleaner = model.cleaner
    _check_sampling(model, shift)
    whole = shift if earlier is None else stack([shift, earlier])
    screened = cleaner.screen(whole)
    signals = cleaner.finish(screened.values, screened.timeline)
    # A forecast has the measurements among its inputs already, and its outcomes lie ahead.
    usable = np.full_like(signals.y, np.nan) if cleaner.horizon else signals.y
    bands, novelty = model.calibrated.bands(signals, usable)
    results, timeline = judge(model, screened, signals, bands, novelty), signals.timeline
    for number, (tag, band) in enumerate(zip(cleaner.targets, bands, strict=True)):
        measured = numbers(whole.values[tag.name])[screened.order]
        last = hold(np.where(band.rejected, np.nan, measured), timeline)
        if cleaner.horizon:
            measured = ahead(measured, timeline, cleaner.horizon)
        else:
            last = np.where(timeline.first_row < np.arange(len(last)), np.roll(last, 1), np.nan)
        found = band._asdict() | {"measured": measured, "last_measured": last}
        results |= {f"{number} {name}": values for name, values in found.items()}
    back = np.argsort(screened.order)[: len(shift)]
    return Prediction(model, shift, pd.DataFrame({name: v[back] for name, v in results.items()}))


def find_tags(model: Model, table: Table, aliases: Mapping[str, str]) -> dict[str, str]:
    """From the model's tags to the table's. An alias counts only where its tag is absent."""
    cleaner = model.cleaner
    wanted = {tag.name: tag.unit for tag in (*cleaner.needed, *cleaner.targets)}
    found = match_tags(table, wanted)
    renamed = {aliases[name]: name for name in wanted.keys() - found.keys() if name in aliases}
    by_alias = match_tags(table, {alias: wanted[name] for alias, name in renamed.items()})
    return found | {renamed[alias]: tag for alias, tag in by_alias.items()}


def absent_tags(model: Model, found: Mapping[str, str]) -> list[str]:
    return [tag.name for tag in model.cleaner.needed if tag.name not in found]


def by_model_names(model: Model, table: Table, aliases: Mapping[str, str] = {}) -> Table:
    """The model's tags and no others, spelled as the model spells them."""
    cleaner, found = model.cleaner, find_tags(model, table, aliases)
    if absent := [f"“{name}”" for name in absent_tags(model, found)]:
        raise InputError(
            ngettext(
                "The file has no column for {tags}, which this model needs. Export the shift "
                "again with that tag.",
                "The file has no columns for {tags}, which this model needs. Export the shift "
                "again with those tags, or check that it is the right model.",
                len(absent),
            ).format(tags=listed(absent))
        )
    units = {tag.name: tag.unit for tag in (*cleaner.needed, *cleaner.targets)}
    values = table.values[list(found.values())].set_axis(list(found), axis=1)
    return replace(table, values=values.reindex(columns=list(units)), units=units)


def _check_sampling(model: Model, shift: Table) -> None:
    """A model with delays counts them in time, so it must be able to tell the shift's."""
    step = model.cleaner.step
    if step is None or len(shift) == 1 or not model.calibrated.estimator.remembers:
        return
    if shift.time is None:
        raise InputError(
            _("This model follows delays in time, but the file has no time column. Add one.")
        )
    # A gap or two may be an outage, and says nothing of the interval.
    if len(shift) > 3 and (found := sampling_step(shift) or step) > _COARSEST * step:
        raise InputError(
            _(
                "The file has a row every {found}, but this model learned its delays from a row "
                "every {step}. Export the shift at that interval."
            ).format(found=duration(found), step=duration(step))
        )
