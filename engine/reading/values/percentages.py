"""A cell that a workbook shows as 45% holds 0.45, whereas the same cell saved as text reads 45.

Where the two forms meet, in one tag or in a history and its shift, they are brought to one scale.
"""

from collections.abc import Mapping

import numpy as np

from engine.base.language import _
from engine.base.schema import Floats
from engine.reading.context import Context, KnownTag, quoted
from engine.reading.layout.block import Block
from engine.reading.words import are

# Larger numbers are percentages already.
LARGEST_FRACTION = 2


def match_percentages(
    block: Block, numbers: Mapping[str, Floats], known: Mapping[str, KnownTag], context: Context
) -> None:
    """Rescale `numbers`, the block's tags of numbers, in place."""
    is_sign = are(" *%", block.grid.words)
    percent_tags, rescaled = [], []
    for at, tag in enumerate(block.names):
        history = known.get(tag, KnownTag())
        codes = block.grid.codes[:, at]
        if tag not in numbers or not (is_sign[codes[codes > 0]].any() or history.has_percent_signs):
            continue
        signed = is_sign[codes]
        percent_tags.append(tag)
        values, usual = numbers[tag], np.array(history.span or ())
        if history.span and not history.has_percent_signs:
            if _are_fractions(usual, values[signed]):
                values[signed] /= 100
                rescaled.append(tag)
        elif _are_fractions(values[~signed], usual if history.span else values[signed]):
            values[~signed] *= 100
            rescaled.append(tag)
    context.decided["percent_tags"] = percent_tags
    if rescaled:
        message = _("In {tags}, a value such as 45% is taken to be the same as a plain 0.45.")
        context.notes.append(message.format(tags=quoted(rescaled)))


def _are_fractions(plain: Floats, percentages: Floats) -> bool:
    """Whether the two ranges lie at least as close, in ratio, with the first times 100."""
    plain, percentages = (abs(each[np.isfinite(each)]) for each in (plain, percentages))
    if not (plain.any() and percentages.any()) or np.quantile(plain, 0.99) > LARGEST_FRACTION:
        return False

    def gap(values: Floats) -> float:
        return float(max(1, values.min() / percentages.max(), percentages.min() / values.max()))

    return gap(100 * plain) <= gap(plain)
