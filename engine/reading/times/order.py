"""Notes on the order of the rows. The reader never changes that order."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.base.language import _, ngettext
from engine.base.schema import Floats
from engine.data.timeline import median_step
from engine.reading.times.stamps import DAY, HOUR

SUNDAY = 3  # days after 1 January 1970, a Thursday


def shown(time: float) -> str:
    return f"{pd.Timestamp(int(time), unit='ms'):%Y-%m-%d %H:%M}"


def order_notes(times: Floats) -> Iterator[str]:
    if count := int(np.isnan(times).sum()):
        yield ngettext(
            "{count} row has no readable time.", "{count} rows have no readable time.", count
        ).format(count=count)
    times = times[np.isfinite(times)]
    steps = np.diff(times)
    if (steps < 0).sum() > 9 * (steps > 0).sum():
        yield _("The newest row comes first.")
        times, steps = times[::-1], -steps[::-1]
    step = median_step(times)
    # Clocks change by an hour, early on a Sunday.
    changes = (abs(steps - step) == HOUR) & (times[1:] // DAY % 7 == SUNDAY)
    changes &= (times[1:] % DAY <= 4 * HOUR) & (step <= HOUR)
    for time in times[1:][changes][:4]:
        yield _("The clock seems to change by an hour at {time}.").format(time=shown(time))
    if ((steps < 0) & ~changes).any():
        yield _("The rows are not in time order.")
    if count := len(times) - len(np.unique(times)):
        yield ngettext(
            "{count} row repeats the time of another.",
            "{count} rows repeat the time of another.",
            count,
        ).format(count=count)
