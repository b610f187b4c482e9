"""Numbers and names as people read them."""

import math
import re
from datetime import datetime

from engine.base.language import _


def decimals(size: float, digits: int = 3) -> int:
    """How many decimals show `digits` significant ones of a number of this size."""
    if not size or not math.isfinite(size):
        return 0
    return min(12, max(0, digits - 1 - math.floor(math.log10(abs(size)))))


def quantity(value: float, unit: str = "", digits: int = 3) -> str:
    return f"{value:,.{decimals(value, digits)}f} {unit}".rstrip()


def titled(title: str, unit: str) -> str:
    return f"{title} ({unit})" if unit else title


def duration(seconds: float) -> str:
    for limit, unit, pattern in (
        (60, 1, _("{} s")),
        (3600, 60, _("{} min")),
        (86400, 3600, _("{} h")),
    ):
        if seconds < limit:
            return pattern.format(f"{float(f'{seconds / unit:.2g}'):g}")
    return _("{} d").format(f"{round(seconds / 86400, 1):g}")


def hours_and_minutes(seconds: float) -> str:
    """For a time that people add up, which `duration` would round."""
    if seconds < 60:
        return duration(seconds)
    hours, minutes = divmod(round(seconds / 60), 60)
    parts = ((_("{} h"), hours), (_("{} min"), minutes))
    return " ".join(pattern.format(f"{count:,}") for pattern, count in parts if count)


def size(count: float) -> str:
    """Of bytes, in the binary units that Windows shows."""
    power = min(max(int(math.log(count or 1, 1024)), 1), 4)
    return f"{round(count / 1024**power, 1):,g} {'KMGT'[power - 1]}B"


def moment(when: datetime | float) -> str:
    """A time, or a row number where there are none."""
    return f"{when:%Y-%m-%d %H:%M}" if isinstance(when, datetime) else f"{when:,.0f}"


def place(at: datetime | float) -> str:
    """As `moment`, for the middle of a sentence."""
    return moment(at) if isinstance(at, datetime) else _("row {}").format(moment(at))


def period(start: datetime, end: datetime) -> str:
    return _("{start} to {end}").format(start=moment(start), end=moment(end))


def printable(text: str) -> str:
    """A terminal would obey the control characters in a name."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
