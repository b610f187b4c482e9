"""A study's delays, as an engineer would say them."""

import numpy as np

from engine.dynamics.discovery import Discovery, excerpt
from engine.dynamics.regression import in_runs
from engine.formatting import duration
from engine.language import _, ngettext
from engine.tables.preparation import Prepared
from engine.tables.split import Part
from engine.tables.study import Delay

_MOST_TOLD = 8
_MOST_ROWS = 40_000


def find_delays(prepared: Prepared, target: int) -> list[Delay]:
    """From training rows, for the numeric inputs that matter most; the engineer's own stand."""
    columns, rows = prepared.cleaner.columns, np.flatnonzero(prepared.rows(Part.TRAINING))
    lesson, training = excerpt(prepared.lesson(), in_runs(rows, _MOST_ROWS))
    return [
        Delay(tag=columns[column].name, **response._asdict())
        for column, response in Discovery(lesson, training).delays(target, _MOST_TOLD)
        if not columns[column].states and columns[column] not in prepared.cleaner.targets
    ]


def span(rows: float, step: float | None) -> str:
    if step:
        return duration(rows * step)
    return ngettext("{:g} row", "{:g} rows", round(rows)).format(rows)


def delay_sentence(target: str, delay: Delay, step: float | None) -> str:
    sentence = {
        (False, False): _("“{target}” follows “{tag}” at once."),
        (True, False): _("“{target}” follows “{tag}” after about {wait}."),
        (False, True): _("“{target}” follows “{tag}” with a response time of about {rise}."),
        (True, True): _(
            "“{target}” follows “{tag}” after about {wait}, with a response time of {rise}."
        ),
    }[delay.dead_time > 0, delay.response_time > 0]
    wait, rise = span(delay.dead_time, step), span(delay.response_time, step)
    return sentence.format(target=target, tag=delay.tag, wait=wait, rise=rise)
