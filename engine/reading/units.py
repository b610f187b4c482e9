"""Engineering units: told from other words, split off names, and compared across spellings."""

import re
import unicodedata
from collections.abc import Iterable

from engine.base.errors import InputError
from engine.base.language import _

_SPELLINGS = {
    "°c": r"(°|º|deg(rees?)?) ?c(elsius)?|celsius|摄氏度|^c$",
    "°f": r"(°|º|deg(rees?)?) ?f(ahrenheit)?|fahrenheit|^f$",
    "%": r"percent|pct|百分比",
    "t/h": r"tph",
    "rpm": r"r/min|1/min|u/min|转/分钟?",
    "h": r"hours?|hrs?|小?时",
    "min": r"minutes?|分钟",
    "s": r"seconds?|sec|秒",
    "d": r"days?|天",
    "t": r"tonnes?|tons?|吨",
    "a": r"amps?|安培?",
    "mw": r"兆瓦",
    "kw": r"千瓦",
    "mpa": r"兆帕",
    "kpa": r"千帕",
    "u": r"μ",
}
_SYMBOL = (
    r"(?:[kmghμu]?(?:pa|bar|w ?·?h|w|var|va|j|cal|hz|g|l|v|a|mol|s|m|btu|lbs?|nm)|cm|dm|psi|mmbtu"
    r"|(?:mm|in) ?(?:hg|h2o|wc)|atm|[ns]m|ft|gpm|k?pph|s?cfm|pp[mb]v?|ntu|db|gbr|[kf]|t|h|d|min"
    r"|rpm|°[cf]?|deg|(?:wt|vol|v|mol)?[ .-]?[%‰](?: ?(?:rh|vol))?|度|[千毫]?[克米升]|立方米)"
    r"(?:\^?-?[123]|(?<=pa)[ag]|(?<=bar)[ag]|(?<=psi)[ag]|(?<=w)(?:e|th))?"
)
_UNIT = re.compile(rf"(?:1/)?{_SYMBOL}(?:\([ag]\))?(?: ?[/·*.] ?\(?(?:100)?{_SYMBOL}\)?)*")
# These also name a train, a phase or a statistic, so the tag must say what it measures.
_DOUBTFUL = {
    "a": r"current|amp|strom|电流",
    "v": r"volt|spannung|电压",
    "c|f|k": r"temp|温",
    "min": r"time|duration|zeit|时",
}
_LETTERS = "mstghd"
_BRACKET = re.compile(r"(.+?)\s*([(（\[【])((?:[^()（）\[\]]|\([^()]*\))+)[)）\]】]")
_TAIL = re.compile(r"(.+?)\s*([,，/])\s*([^,，]{2,}|[%℃])")
_QUALIFIED = re.compile(r"(?!min|day|bar|deg|sec|hour|[A-Z]A )([^\s,@]{2,}|%)[\s,@].*")


def _respelled(unit: str) -> str:
    text = unicodedata.normalize("NFKC", unit).casefold().strip()
    for usual, others in _SPELLINGS.items():
        text = re.sub(others, usual, text)
    return text


def is_unit(text: str) -> bool:
    return len(text) < 30 and _UNIT.fullmatch(_respelled(text)) is not None


def same_unit(one: str, other: str) -> bool:
    """A blank unit matches any other."""
    if one == other:
        return True
    keys = {re.sub(r"[\s·*.^()]", "", _respelled(unit)) for unit in (one, other)}
    return len(keys) == 1 or "" in keys


def one_unit(tag: str, units: Iterable[str]) -> str:
    """The unit that a tag's values share."""
    first, *others = [*filter(None, units), ""]
    for other in others:
        if not same_unit(first, other):
            message = _(
                "The tag “{tag}” has values in both {one} and {other}. Export it in one unit."
            )
            raise InputError(message.format(tag=tag, one=first, other=other))
    return first


def bare(unit: str) -> str:
    """The unit in a cell that holds nothing else."""
    return re.sub(r"^[(（\[](.*)[)）\]]$", r"\1", unit).strip(" -–—/")


def split_unit(name: str) -> tuple[str, str]:
    """Split "Load (MW)" into name and unit, but leave "Pump (A)" whole."""
    if found := _BRACKET.fullmatch(name):
        stem, bracket, unit = found[1], found[2], found[3].strip()
        qualified = _QUALIFIED.fullmatch(unit)
        square = bracket == "[" and re.search(r"[/°%]|^-$", unit)
        if square or _measures(stem, qualified[1] if qualified and not is_unit(unit) else unit):
            return stem, bare(unit)
    if found := _TAIL.fullmatch(name):
        stem, mark, unit = found.groups()
        # In "Power kWh/m3" the slash is inside the unit.
        inside = mark == "/" and is_unit(re.split(r"[^A-Za-z0-9³]", stem)[-1])
        if not inside and _measures(stem, unit):
            return stem, unit
    return name, ""


def _measures(name: str, unit: str) -> bool:
    for symbols, quantity in _DOUBTFUL.items():
        if re.fullmatch(symbols, unit, re.IGNORECASE):
            return re.search(quantity, name, re.IGNORECASE) is not None
    if re.fullmatch(r"[A-Za-z]\d?", unit):
        return unit[0] in _LETTERS or unit == "W"
    # Capitals such as (HP), (GA) or (MS) are more often a place than a unit.
    return is_unit(unit) and not re.fullmatch(r"(?!MW|K[WVGJ]|HZ|PA)[A-Z]{2}", unit)
