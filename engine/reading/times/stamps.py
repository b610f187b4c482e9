"""Dates and times of day, as text or as numbers. Times are float milliseconds since 1970."""

import re
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.schema import Floats, Integers, Mask
from engine.reading.words import are, is_a

SECOND, MINUTE, HOUR, DAY = 1e3, 6e4, 36e5, 864e5
EXCEL_1970 = 25569

_STAMP = (
    r"(?i)^(?:(?P<date>.*?)(?:[\sT_,]+|(?P<cjk>日)))??(?P<before>[上下]午)?\s*"
    r"(?P<hour>\d{1,4})[:时点](?:(?P<minute>\d\d?)(?:[:分](?P<second>\d\d?(?:[.,:]\d+)?)?秒?)?)?"
    r"\s*(?P<after>[ap]\.?m\.?|[上下]午)?\s*(?P<zone>Z|UTC|GMT|[A-Z]{1,2}[SDE]T)?\s*"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?P<year>\s\d{4})?$"
)
_REWRITES = {
    r"(\d\s+\d\d?)\.(\d\d)\.(\d\d)$": r"\1:\2:\3",
    r"^(\d{8})[T _]?(\d\d)(\d\d)(\d\d)?(Z?)$": r"\1 \2:\3:\4\5",
    r"(^|\s)(\d\d?)h(\d\d)$": r"\1\2:\3",
    # A period such as 08:00-09:00 is read as its start; with seconds, the rest is an offset.
    r"^(\d\d?:\d\d)\s*[-~]\s*\d\d?:\d\d$": r"\1",
}
MANY_CELLS = 2000
# Dates and times of day so plain that they can be parsed separately.
_PLAIN_DAY = r"\d+[-/.]\w+[-/.]\d+"
_PLAIN_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?( [AP]M)? "
# In English, German and French.
_MONTHS = (
    "jan(uary?|v|vier)?",
    "feb(ruary?)?|f[eé]vr?(ier)?",
    "mar(ch|s)?|märz?|mrz",
    "apr(il)?|avr(il)?",
    "ma[yi]",
    "jun[ei]?|juin",
    "jul[yi]?|juil(let)?",
    "aug(ust)?|ao[uû]t",
    "sep(t|tember|tembre)?",
    "o[ck]t(ober|obre)?",
    "nov(ember|embre)?",
    "d[eé][cz](ember|embre)?",
)
_WEEKDAY = r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\(?(星期|周).\)?"
_YEAR_FIRST = (
    r"(\d{4})(\d\d)(\d\d)",
    r"(\d{4}|\d\d(?=年))\s*[-/.年]\s*(\d\d?)\s*(?:[-/.月]\s*(\d\d?)[日号]?|月)",
    r"(\d{4})-(\d\d)()",
)
_NO_DATE = (np.nan,) * 4
# The last two leave open whether the day or the month comes first.
YEAR_FIRST, DAY_FIRST, DOTTED, UNSURE = range(4)


class Stamps(NamedTuple):
    """What each cell says, before the order of day, month and year is settled. NaN if nothing."""

    fields: Floats
    """Three numbers per cell, in the order written; the third is NaN if there is no year."""
    order: Floats
    clock: Floats
    offset: Floats

    @classmethod
    def of(cls, text: Any) -> Self:
        """A long column has few distinct dates and times of day, so each is parsed only once."""
        if len(text) < MANY_CELLS:
            return cls._of_whole(text)
        spaced = pc.binary_join_element_wise(
            pc.replace_substring(text, "T", " ", max_replacements=1), "", " "
        )
        halves = pc.split_pattern(spaced, " ", max_splits=1)
        days, clocks = (pc.list_element(halves, half).dictionary_encode() for half in (0, 1))
        day = cls._of_whole(days.dictionary)._take(days.indices.to_numpy())
        clock = cls._of_whole(pc.utf8_rtrim(clocks.dictionary, " "))._take(
            clocks.indices.to_numpy()
        )
        stamps = cls(day.fields, day.order, clock.clock, clock.offset)
        parted = are(_PLAIN_DAY, days.dictionary)[days.indices.to_numpy()] & day.has_date
        parted &= are(_PLAIN_CLOCK, clocks.dictionary)[clocks.indices.to_numpy()] & (
            clock.clock <= DAY
        )
        for whole, rest in zip(stamps, cls._of_whole(text.filter(~parted)), strict=True):
            whole[~parted] = rest
        return stamps

    def _take(self, which: Integers) -> Self:
        return type(self)(*(values.take(which, axis=0) for values in self))

    @classmethod
    def _of_whole(cls, text: Any) -> Self:
        coded = text.dictionary_encode()
        text, which = coded.dictionary, coded.indices.to_numpy()
        text = pc.utf8_normalize(text, "NFKC")
        for pattern, replacement in _REWRITES.items():
            text = pc.replace_substring_regex(text, pattern, replacement)
        parts = pc.extract_regex(text, _STAMP)
        written = pc.binary_join_element_wise(
            *(pc.struct_field(parts, name) for name in ("date", "cjk", "year")), ""
        )
        days = pc.coalesce(written, text).dictionary_encode()
        dates = np.array([_date(day) for day in days.dictionary.to_pylist()], float).reshape(-1, 4)
        dates = dates[days.indices.to_numpy()]
        clock, offset = _clock(parts)
        # Date and time must both be valid: "31-00:00" is only a label, and no date has a 25:00.
        dated, clocked = ~np.isnan(dates[:, 0]), parts.is_valid().to_numpy(zero_copy_only=False)
        sound = np.where(dated, clock <= DAY, are("", written))
        dates[clocked & ~sound] = clock[~sound] = np.nan
        return cls(dates[:, :3], dates[:, 3], clock, offset)._take(which)

    @property
    def has_date(self) -> Mask:
        return ~np.isnan(self.order)

    @property
    def has_clock(self) -> Mask:
        return ~np.isnan(self.clock)

    @property
    def is_open(self) -> Mask:
        return self.order >= DOTTED

    def calendar(self, *, day_first: bool, year_first: bool) -> tuple[Floats, Floats, Floats]:
        """Year, month and day. The arguments apply only to cells that leave them open."""
        a, b, c = self.fields.T
        leads = (self.order == YEAR_FIRST) | (year_first & self.has_short_year)
        swapped = self.is_open & (not day_first)
        year = np.where(leads, a, c)
        year = np.where(year < 100, year + np.where(year < 70, 2000, 1900), year)
        month = np.where(leads | ~swapped, b, a)
        return year, month, np.where(leads, c, np.where(swapped, b, a))

    @property
    def has_short_year(self) -> Mask:
        return self.is_open & (self.fields[:, 2] < 100)


def _clock(parts: Any) -> tuple[Floats, Floats]:
    def number(name: str) -> Floats:
        text = pc.struct_field(parts, name)
        if name == "second":
            text = pc.replace_substring_regex(text, "[,:]", ".")
        digits = pc.if_else(pc.equal(text, ""), "0", text)
        return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def holds(pattern: str, *names: str) -> Mask:
        found = (pc.match_substring_regex(pc.struct_field(parts, n), pattern) for n in names)
        return np.any([f.fill_null(False).to_numpy(zero_copy_only=False) for f in found], axis=0)

    hour, minute, second = number("hour"), number("minute"), number("second")
    afternoon, morning = holds("[pP下]", "before", "after"), holds("[aA上]", "before", "after")
    hour = np.where(afternoon | morning, hour % 12 + 12 * afternoon, hour)
    clock = hour * HOUR + minute * MINUTE + np.round(second * SECOND)
    clock[(minute > 59) | (second > 60)] = np.nan
    offset = (number("hours") * HOUR + number("minutes") * MINUTE) * (1 - 2 * holds("-", "sign"))
    return clock, np.where(holds("[+-]|^Z|UTC|GMT", "sign", "zone"), offset, np.nan)


def _date(text: str) -> tuple[float, ...]:
    """Three fields and their order."""
    if len(text) > 40:
        return _NO_DATE
    text = re.sub(_WEEKDAY, "", text.casefold()).strip(" ,'")
    for pattern in _YEAR_FIRST:
        if found := re.fullmatch(pattern, text):
            return _checked(int(found[1]), int(found[2]), int(found[3] or 1), YEAR_FIRST)
    if found := re.fullmatch(r"(\d\d?)月(\d\d?)[日号]?", text):
        return _checked(int(found[2]), int(found[1]), np.nan, DAY_FIRST)
    if found := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        order = DOTTED if found[2] == "." else UNSURE
        return _checked(int(found[1]), int(found[3]), int(found[4]), order)
    if found := re.fullmatch(r"(\d\d)[-/](\d\d)", text) or re.fullmatch(r"(\d\d?)/(\d\d?)", text):
        return _checked(int(found[1]), int(found[2]), np.nan, UNSURE)
    return _named_month(text)


def _named_month(text: str) -> tuple[float, ...]:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
    names, numbers = re.findall(r"[^\W\d_]+", text), [int(n) for n in re.findall(r"\d+", text)]
    months = [month for month, name in enumerate(_MONTHS, 1) if is_a(name, "".join(names))]
    if not months or len(numbers) not in (1, 2):
        return _NO_DATE
    # Excel writes a month as Mar-24.
    if numbers[0] > 31 or is_a(r"\D+-\d\d", text):
        return _checked(numbers[0], months[0], [*numbers, 1][1], YEAR_FIRST)
    return _checked(numbers[0], months[0], [*numbers, np.nan][1], DAY_FIRST)


def _checked(a: int, b: int, c: float, order: int) -> tuple[float, ...]:
    year, day = (a, c) if order == YEAR_FIRST else (c, a)
    fits = 1 <= day <= 31 and 1 <= b <= (31 if order >= DOTTED else 12)
    return (a, b, c, order) if fits and not (100 <= year < 1900 or year > 2200) else _NO_DATE


def midnights(year: Floats, month: Floats, day: Floats) -> Floats:
    """NaN where there is no such day."""
    real = (year >= 1900) & (year <= 2200) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(real, (year - 1970) * 12 + month - 1, 0).astype(int).astype("datetime64[M]")
    days = months + np.where(real, day - 1, 0).astype(int).astype("timedelta64[D]")
    return np.where(real & (days.astype("datetime64[M]") == months), days.astype(int) * DAY, np.nan)


def numeric_times(numbers: Floats) -> Floats:
    """Each way to write a time as a number has its own order of magnitude."""
    times = np.full(len(numbers), np.nan)
    # Excel's days and WinCC's millionths of a day, then Unix seconds and milliseconds.
    for low, high, scale in ((2e4, 8e4, 1), (2e10, 8e10, 1e-6)):
        fits = (numbers > low) & (numbers < high)
        times[fits] = np.round((numbers[fits] * scale - EXCEL_1970) * DAY, -3)
    for low, high, scale in ((6e8, 4e9, SECOND), (6e11, 4e12, 1)):
        fits = (numbers > low) & (numbers < high)
        times[fits] = np.round(numbers[fits] * scale)
    # 20240301, and the same followed by hours, minutes and seconds.
    for scale in (1, 1e4, 1e6):
        fits = (numbers > 1.97e7 * scale) & (numbers < 2.1e7 * scale)
        date, clock = np.divmod(numbers[fits] * (1e6 / scale), 1e6)
        times[fits] = midnights(date // 1e4, date // 100 % 100, date % 100) + (
            clock // 1e4 * HOUR + clock // 100 % 100 * MINUTE + clock % 100 * SECOND
        )
    return times
