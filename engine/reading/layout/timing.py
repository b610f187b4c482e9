"""Which columns say when each row was sampled."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.base.errors import InputError
from engine.base.language import _, ngettext
from engine.base.schema import Floats, Mask
from engine.reading.context import Context, listed, quoted
from engine.reading.grid import Grid
from engine.reading.layout.header import Header
from engine.reading.matching import key
from engine.reading.times.dates import COMMON_YEAR, settle_dates
from engine.reading.times.stamps import DAY, HOUR, MINUTE, SECOND, Stamps, midnights, numeric_times
from engine.reading.words import HOUR_NAME, RESULT_TIME_NAME, TIME_NAME, is_a

SAMPLED_CELLS = 60
_PARTS = (
    "year|jahr|年份?",
    "month|monat|月份?",
    "day|tag|日",
    HOUR_NAME,
    "minute|分钟?",
    "second|秒",
)


@dataclass(frozen=True)
class Timing:
    columns: list[int]
    times: Floats
    offset: float = np.nan
    """How far these times are ahead of UTC, if the file says."""


def _rises_evenly(times: Floats) -> bool:
    """Whether numbers rise evenly by whole minutes within the day, as no measurement would."""
    steps = np.diff(times)
    step = np.median(steps) if len(steps) > 1 else 0
    return bool(0 < step < DAY and step % MINUTE == 0 and (steps == step).mean() > 0.8)


class TimeFinder:
    def __init__(self, body: Grid, header: Header, context: Context) -> None:
        self._body, self._header, self._context = body, header, context
        kinds = [self._kind(column) for column in range(body.width)]
        self.results = {at: kind for at, kind in enumerate(kinds) if self._is_result(at, kind)}
        """The columns that say when lab results became known, each with its kind."""
        others = {at: kind for at, kind in enumerate(kinds) if kind and at not in self.results}
        dates = {"date", "number"}
        only_dates = dates & {*self.results.values()} and not dates & {*others.values()}
        if self.results and (only_dates or not others) and not self._from_parts():
            self.results, others = {}, {at: kind for at, kind in enumerate(kinds) if kind}
        self._dated = [column for column, kind in others.items() if kind == "date"]
        self._numeric = [column for column, kind in others.items() if kind == "number"]
        self._clocks = [column for column, kind in others.items() if kind == "clock"]

    def find(self) -> Timing | None:
        options = self._context.options
        if options.timed is False:
            return None
        if options.time_column:
            return self._chosen(options.time_column)
        candidates = self._dated + self._numeric
        if candidates:
            return self._read(min(candidates, key=lambda column: not self._is_usual(column)))
        timing = self._from_parts() or (self._from_clock(self._clocks[0]) if self._clocks else None)
        if timing is None and options.timed:
            raise InputError(_("No column holds times. Name the time column."))
        return timing

    def parallel_times(self, timing: Timing) -> dict[int, Floats]:
        """The time columns of side-by-side tables: of equal width, or a blank column apart."""
        starts, body = self._dated, self._body
        if len(starts) < 2 or timing.columns != starts[:1]:
            return {}
        sizes = set(np.diff([*starts, body.width]))
        apart = (np.diff(body.columns)[np.array(starts[1:]) - 1] > 1).all()
        if min(sizes) < 2 or not (len(sizes) == 1 or apart):
            return {}
        clocks = {start: self._read(start).times for start in starts}
        return clocks if all(np.isfinite(times).any() for times in clocks.values()) else {}

    def result_times(self, timing: Timing) -> Floats:
        """On the rows' clock, with dates written as theirs are. Of several, the latest counts."""
        context, times = self._context, np.full(len(self._body), np.nan)
        settled = {name: context.decided.get(name) for name in ("day_first", "year_first")}
        settled = {name: choice for name, choice in settled.items() if choice is not None}
        alike = replace(context, options=context.options.model_copy(update=settled), decided={})
        read = [self._read(at, alike) for at, kind in self.results.items() if kind != "clock"]
        for one in read:
            # A result with only a date is sure to be known once that day is over.
            known = one.times + DAY * self._only_dates(one)
            times = np.fmax(times, known + np.nan_to_num(timing.offset - one.offset))
        for column in self.results.keys() - {at for one in read for at in one.columns}:
            # A time of day alone is the first such moment from the sample on.
            times = np.fmax(times, timing.times + (self._clock(column) - timing.times) % DAY)
        return times

    def _only_dates(self, timing: Timing) -> Mask:
        first, *clock = timing.columns
        written = Stamps.of(self._body.words.take(self._body.codes[:, first]))
        return np.asarray(~written.has_clock & (timing.times % DAY == 0) & (not clock))

    def _is_result(self, column: int, kind: str | None) -> bool:
        """Numbers that are no times make a tag of that name, such as an analyser's cycle time."""
        name, chosen = self._header.names[column], self._context.options.time_column or ""
        is_named = is_a(RESULT_TIME_NAME, name) and key(name) != key(chosen)
        return is_named and (bool(kind) or not self._body.is_number[:, column].any())

    def _read(self, column: int, context: Context | None = None) -> Timing:
        body = self._body
        stamps = Stamps.of(body.words.take(body.codes[:, column]))
        columns, clock = [column], np.nan_to_num(stamps.clock)
        serials = numeric_times(body.numbers[:, column])
        whole_days = not clock.any() and not np.nansum(serials % DAY)
        if whole_days and (beside := self._clock_beside(column)) is not None:
            columns, clock = [column, beside], self._clock(beside)
        others = [other for other in self._numeric if other != column]
        reference = numeric_times(body.numbers[:, others[0]]) if others else None
        days = np.fmax(settle_dates(stamps, clock, reference, context or self._context), serials)
        # Reports give the date once, in a merged cell or on the first row of the day.
        blank = ~body.is_filled[:, column]
        merged = len(columns) > 1 or (whole_days and blank.mean() > 1 / 3)
        merged &= len(columns) > 1 or column not in self.results  # A result may be still to come.
        undated = (blank & merged) | (stamps.has_clock & ~stamps.has_date)
        days = np.where(undated, pd.Series(days).ffill(), days)
        return self._in_one_zone(columns, self._mend_midnights(days + clock), stamps.offset)

    def _is_usual(self, column: int) -> bool:
        return key(self._header.names[column]) == key(self._context.habits.time_column or "")

    def _kind(self, column: int) -> str | None:
        body = self._body
        rows = np.flatnonzero(body.is_number[:, column] | body.is_word[:, column])
        rows = rows[:: len(rows) // SAMPLED_CELLS + 1]
        words = rows[body.is_word[rows, column] & ~body.is_status[rows, column]]
        numbers = body.numbers[rows[body.is_number[rows, column]], column]
        name = self._header.names[column]
        is_named = is_a(f"{TIME_NAME}|{RESULT_TIME_NAME}", name) or self._is_usual(column)
        # A short shift may have more footer rows than data rows.
        enough = max((len(numbers) + (0 if is_named else len(words))) / 2, 1)
        if len(words) >= enough:
            stamps = Stamps.of(body.words.take(body.codes[words, column]))
            # 3/4 may be a fraction, and 12:30 a duration.
            is_expected = is_named or not self._header.named[column]
            whole = ~(stamps.is_open & np.isnan(stamps.fields[:, 2])) | stamps.has_clock
            dates = stamps.has_date & (whole | is_expected)
            if dates.any() and (dates | stamps.has_clock).sum() >= enough:
                return "date"
            if (is_expected or column == 0) and stamps.has_clock.sum() >= enough:
                return "clock"
        if not (is_named or column == 0):
            return None
        times = numeric_times(numbers)
        is_time = is_named or _rises_evenly(times)
        return "number" if is_time and np.isfinite(times).sum() >= enough else None

    def _chosen(self, name: str) -> Timing:
        keys = [key(other) for other in self._header.names]
        if key(name) not in keys:
            message = _("There is no column “{name}” to take times from. Choose one of {names}.")
            raise InputError(message.format(name=name, names=quoted(self._header.names)))
        column = keys.index(key(name))
        if column in self._clocks:
            dates = self._dated + self._numeric
            return self._read(dates[0]) if dates else self._from_clock(column)
        timing = self._read(column)
        if np.isfinite(timing.times).any():
            return timing
        if (parts := self._from_parts()) and column in parts.columns:
            return parts
        message = _("The column “{name}” holds no dates or times. Choose another time column.")
        raise InputError(message.format(name=name))

    def _clock_beside(self, column: int) -> int | None:
        for other in (column + 1, column - 1):
            if 0 <= other < self._body.width and (other in self.results) == (
                column in self.results
            ):
                is_named = is_a(f"{TIME_NAME}|{HOUR_NAME}", self._header.names[other])
                is_named |= self.results.get(other) == "clock"
                if (is_named or other in self._clocks) and np.isfinite(self._clock(other)).any():
                    return other
        return None

    def _clock(self, column: int) -> Floats:
        """Times of day: 08:30, 08.30.00, a fraction of a day, whole hours, or 830."""
        body = self._body
        text = pd.Series(body.words.take(body.codes[:, column]), dtype="str")
        text = text.str.replace(r"^(\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3", regex=True)
        clock = Stamps.of(pa.array(text.to_numpy(), pa.string())).clock
        numbers = body.numbers[:, column]
        largest, whole = np.nanmax(abs(numbers), initial=0), not np.nansum(numbers % 1)
        if largest <= 1 and not is_a(HOUR_NAME, self._header.names[column]):
            return np.fmax(clock, np.round(numbers * DAY, -3))
        if whole and largest <= 24:
            return np.fmax(clock, numbers * HOUR)
        if whole and largest <= 2400 and not (numbers % 100 >= 60).any():
            return np.fmax(clock, numbers // 100 * HOUR + numbers % 100 * MINUTE)
        return clock

    def _from_parts(self) -> Timing | None:
        columns = []
        for part in _PARTS:
            named = [at for at, name in enumerate(self._header.names) if is_a(part, name)]
            if not named:
                break
            columns.append(named[0])
        if len(columns) < 3:
            return None
        year, month, day, *clock = self._body.numbers[:, columns].T
        times = midnights(year, month, day)
        for values, length in zip(clock, (HOUR, MINUTE, SECOND), strict=False):
            times += np.where(abs(values) <= 60, values, np.nan) * length
        return Timing(columns, times) if np.isfinite(times).any() else None

    def _from_clock(self, column: int) -> Timing:
        """A daily report has its date in the title."""
        times = self._clock(column)
        known = np.isfinite(times)
        if not (times > DAY).any():  # Hours past 24 need no unwrapping.
            times[known] = np.unwrap(times[known], period=DAY)
        times -= np.nanmin(times, initial=0) // DAY * DAY
        found = re.search(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)", self._header.title)
        year, month, day = map(int, found.groups()) if found else (COMMON_YEAR, 1, 1)
        message = _("The times have no date, so they are taken to start on {date}.")
        self._context.notes.append(message.format(date=f"{year}-{month:02}-{day:02}"))
        return Timing([column], times + midnights(*np.array([[year], [month], [day]], float)))

    def _mend_midnights(self, times: Floats) -> Floats:
        """Some loggers end a day with 00:00 of that same day, meaning 24:00."""
        steps = np.diff(times)
        late = (times[2:] % DAY == 0) & (steps[:-1] > 0) & (steps[1:] + DAY == steps[:-1])
        late &= steps[1:] < 0
        times[2:][late] += DAY
        if count := int(late.sum()):
            message = ngettext(
                "{count} midnight carries the date of the day that it ends, and is read as 24:00.",
                "{count} midnights carry the date of the day that they end, and are read as 24:00.",
                count,
            )
            self._context.notes.append(message.format(count=count))
        return times

    def _in_one_zone(self, columns: list[int], times: Floats, offsets: Floats) -> Timing:
        zones = pd.unique(offsets[np.isfinite(offsets)])
        if not len(zones):
            return Timing(columns, times)
        if len(zones) > 1:
            message = _(
                "The times change their offset from UTC ({zones}). All are given in the first."
            )
            hours = listed(f"{zone / HOUR:+g} h" for zone in zones)
            self._context.notes.append(message.format(zones=hours))
        return Timing(columns, times + np.nan_to_num(zones[0] - offsets), zones[0])
