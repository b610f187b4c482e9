"""One unique name and a unit for each column, from a header of any number of rows."""

import re
from collections import Counter
from itertools import count

from engine.reading.units import bare, is_unit, split_unit
from engine.reading.words import TIME_NAME, UNIT_NAME, VALUE_NAME, is_a

_UNIT_LABEL = f"({UNIT_NAME})[:：]?"
_TAG_CODE = r"(?=.*[a-z])(?=.*[\d._])[!-~]{4,}"


def is_unit_row(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell and not is_a(TIME_NAME, cell)]
    units = [c for c in filled if not bare(c) or is_unit(bare(c)) or re.fullmatch(r"\[.*\]", c)]
    # "Unit" may as well head a column that says which generating unit a row is about.
    if is_a(_UNIT_LABEL, cells[0]):
        return bool(units)
    # Single letters are as likely to be names.
    return 2 * len(units) >= len(filled) and not all(is_a("[a-z]", unit) for unit in units)


def combined_names(rows: list[list[str]], width: int) -> list[str]:
    names = rows[-1] if rows else [""] * width
    for upper in rows[-2::-1]:
        names = _under(upper, names)
    return names


def _under(upper: list[str], lower: list[str]) -> list[str]:
    """The upper row holds either tags above their descriptions, or groups above their members."""
    groups = list(upper)
    for at in range(1, len(upper)):
        if not groups[at] and lower[at] and lower[at - 1]:
            groups[at] = groups[at - 1]
    sizes = Counter(filter(None, groups))
    has_groups = any(size > 1 for size in sizes.values())
    members = [
        at
        for at, (group, name) in enumerate(zip(groups, lower, strict=True))
        if has_groups and group and name and (sizes[group] > 1 or not is_a(_TAG_CODE, group))
    ]
    names = [tag or description for tag, description in zip(upper, lower, strict=True)]
    stems = [split_unit(lower[at])[0] for at in members]
    needs_group = len(set(stems)) < len(
        {(groups[at], s) for at, s in zip(members, stems, strict=True)}
    )
    for at in members:
        if is_a(VALUE_NAME, lower[at]) or lower[at] == groups[at]:
            names[at] = groups[at]
        else:
            names[at] = f"{groups[at]} {lower[at]}" if needs_group else lower[at]
    for at, (name, below) in enumerate(zip(names, lower, strict=True)):
        # A description may carry the unit that its tag lacks.
        if (unit := split_unit(below)[1]) and not split_unit(name)[1]:
            names[at] = f"{name} ({unit})"
    return names


def tag_names(
    written: list[str], units: list[str], positions: list[int]
) -> tuple[list[str], list[str]]:
    """Split the units off the names, except where two names differ only in their unit."""
    pairs = [split_unit(name) for name in written]
    units = [
        "" if is_a(_UNIT_LABEL, given) else given or inner
        for (_, inner), given in zip(pairs, units, strict=True)
    ]
    variants = Counter(stem for stem, _ in {(s, u) for (s, _), u in zip(pairs, units, strict=True)})
    names = []
    for name, (stem, inner), unit, position in zip(written, pairs, units, positions, strict=True):
        if not name:
            names.append(f"column_{position}")
        elif variants[stem] > 1 and unit:
            names.append(name if inner else f"{name} ({unit})")
        else:
            names.append(stem)
    return unique(names), units


def unique(names: list[str]) -> list[str]:
    taken, result = set(names), dict[str, None]()
    for name in names:
        if name in result:
            name = next(new for n in count(2) if (new := f"{name}_{n}") not in taken)
            taken.add(name)
        result[name] = None
    return list(result)
