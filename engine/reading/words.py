"""The words that historians and report writers use, in English, Chinese and German.

Each is a pattern for a whole cell, whatever its case, valid in both `re` and Arrow's RE2.
"""

import re
from typing import Any

import pyarrow.compute as pc

from engine.base.schema import Mask

# Words that mean a missing value in any tag.
NO_READING = (
    r"#[a-z/0!?_ ]+[!?]|#n/?[av]|#+|[-–—－_*?/\\.]+|n[./]?a\.?|nan|nat|<na>|null|[-+]?inf(inity)?"
    r"|-?1\.#\w+|bad([ _:-]?(input|data|value|quality|total|narg))?|i/?o timeout|pt created"
    r"|no (good )?(data|sample|result|value)s?|calc (failed|off|overflow)|comm fail(ure)?|scan off"
    r"|intf shut|arc off-?line|not connect(ed)?|(over|under) ?range|out of serv(ice)?|configure"
    r"|tag not found|invalid( data)?|missing|\[-\d+\].*|resize to show all values"
    r"|坏点|坏值|坏质量|无效值?|无数据|缺失|缺测|空值?|超量程|通[讯信](中断|故障)|ungültig"
)
# Words that mean a missing value in a tag of numbers, but may be a state in a tag of text.
STATUS = (
    NO_READING + r"|shutdown|error|err|fail(ed)?|fault|none|offline|timeout|n\.?d\.?"
    r"|停机|停运|检修|故障|离线|无|未检出|fehler|störung"
)

_AFTER_LABEL = r"\s*([(（].*[)）])?\s*[:：]?"
_TOTAL = r"(grand |sub[ -]?)?(totals?|sum)|(zwischen|gesamt)?summe|gesamt|[合小总共]\s*计|汇总"
TOTAL = f"({_TOTAL}){_AFTER_LABEL}"
SUMMARY = (
    r"[-\d/.年月日 ]*((daily|shift|day|monthly|page|overall) |.{0,2}[班日月页值])?"
    rf"({_TOTAL}|average|avg\.?|mean|median|count|m(in|ax)(imum|\.)?|std\.? ?(dev\.?)?|stdev"
    r"|standard deviation|mittel(wert)?|durchschnitt|moyenne"
    r"|累计|平\s*均值?|均值|最[大小高低]值?|标准差)" + _AFTER_LABEL
)

TIME_NAME = (
    r"((sample|sampling|local|start|record|excel|unix)[ _]?)?"
    r"(date|time|date[ _/&]*time|time[ _]?(stamp|string|ms)|ts|epoch|datum|(uhr)?zeit(stempel)?)"
    r"([ _]?\(?utc\)?)?|(采样|取样|记录|采集|数据)?(日\s*期|时\s*间|日期时间|时间戳|时刻)"
)
RESULT_TIME_NAME = (
    r"((lab[ _]?)?(results?|report(ed)?|analysis)[ _-]?"
    r"(date|time|date[ _/&]*time|time[ _]?stamp|at)"
    r"|(date|time)[ _-]?(reported|of result)|(ergebnis|befund)(zeit|datum))([ _]?(utc|\(.*\)))?"
    r"|((化验|分析|检验)?(出?结果|出?报告|报出)|(化验|分析|检验)(完成)?)"
    r"(日\s*期|时\s*间|日期时间|时刻)"
)
HOUR_NAME = r"hour|hr|stunde|小?时|时刻"
COUNTER_NAME = (
    r"#|(s/?|serial |row |sample |record )?(no\.?|nr\.?|number|id|index)|row|sample|record|s/n"
    r"|observation|unnamed: 0|column_1|.{0,4}(序号|编号)|行号|lfd\.? ?nr\.?"
)
TAG_NAME = (
    r"(tag|var|variable|point|signal|sensor|parameter|item)[ _]?(name|id|index)?|name|kks"
    r"|messstelle|(测点|标签|变量|参数)(名称?|编[号码])?|位号|点名|名称"
)
VALUE_NAME = r"(var|tag)?[ _]?(value|val|reading)y?|(mess)?wert|(数|测量|测点|实时|采样)?值"
UNIT_NAME = r"(eng(ineering|\.)?[ _]?)?units?(abbreviation)?|uom|einheit|(工程)?单位"

QUALITY_NAME = (
    r"(data |opc ?)?quality|validity|status|flag|good|questionable|qualität"
    r"|(数据)?(质量码?|品质|状态)"
)
GOOD = r"good.*|ok|valid|normal|gut|好点?|良好|正常|有效"
NOT_GOOD = rf"{NO_READING}|bad.*|uncertain.*|questionable|suspect|schlecht|坏|可疑|不确定|异常"


def is_a(pattern: str, word: str) -> bool:
    return re.fullmatch(pattern, word, re.IGNORECASE) is not None


def are(pattern: str, words: Any) -> Mask:
    """`is_a` for an Arrow array."""
    found = pc.match_substring_regex(words, f"(?i)^(?:{pattern})$")
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def entries(text: str | None) -> list[str]:
    """The items of an option that is a list separated by semicolons."""
    return [item.strip() for item in re.split("[;；]", text or "") if item.strip()]


def any_of(items: list[str]) -> str:
    return "|".join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", item) for item in items)
