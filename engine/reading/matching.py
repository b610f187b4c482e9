"""The same tag under another spelling."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping

from engine.base.errors import InputError
from engine.base.language import _
from engine.data.table import Table
from engine.reading.units import same_unit, split_unit

_BRACKETS = str.maketrans("[]【】", "()()")


def key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).translate(_BRACKETS)


_LIKENESSES: tuple[Callable[[str, str], set[str]], ...] = (
    lambda name, unit: {key(name)},
    lambda name, unit: {key(name), key(f"{name}({unit})")},
    lambda name, unit: {key(split_unit(name)[0])},
)


def find_tag(table: Table, name: str) -> str | None:
    """None if no tag fits, or if several fit equally well."""
    return likely_pairs({name: split_unit(name)[1]}, units_of(table)).get(name)


def match_tags(table: Table, wanted: Mapping[str, str]) -> dict[str, str]:
    """Map each wanted tag, given with its unit or "", to the table's. Absent ones are left out."""
    return pair_up(wanted, units_of(table))


def pair_up(wanted: Mapping[str, str], present: Mapping[str, str]) -> dict[str, str]:
    pairs = likely_pairs(wanted, present)
    for name, tag in pairs.items():
        if not same_unit(wanted[name], present[tag]):
            message = _(
                "The tag “{tag}” is in {unit} here, but was in {expected} before. "
                "Export it in {expected}."
            )
            raise InputError(message.format(tag=name, unit=present[tag], expected=wanted[name]))
    return pairs


def units_of(table: Table) -> dict[str, str]:
    return {tag: table.units.get(tag, "") for tag in table.tags}


def likely_pairs(wanted: Mapping[str, str], present: Mapping[str, str]) -> dict[str, str]:
    """Closer likenesses are paired first, and no tag is paired twice."""
    pairs = {name: name for name in wanted if name in present}
    for spellings in _LIKENESSES:
        if len(pairs) in (len(wanted), len(present)):
            break
        free, taken = defaultdict(set), set(pairs.values())
        for tag in present.keys() - taken:
            for spelling in spellings(tag, present[tag]):
                free[spelling].add(tag)
        for name in [name for name in wanted if name not in pairs]:
            tags = set().union(*(free[s] for s in spellings(name, wanted[name]))) - taken
            if len(tags) > 1:
                tags = {tag for tag in tags if same_unit(wanted[name], present[tag])}
            if len(tags) == 1:
                pairs[name] = tags.pop()
                taken.add(pairs[name])
    return {name: pairs[name] for name in wanted if name in pairs}
