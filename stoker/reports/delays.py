"""A study's delays, as an engineer would say them."""

import numpy as np

from engine.base.arrays import in_runs
from engine.base.formatting import duration
from engine.base.language import _, ngettext
from engine.data.split import Part
from engine.features.discovery import Discovery, excerpt
from engine.features.training_set import TrainingSet
from engine.study.definition import Delay
from engine.study.prepared import Prepared

_MOST_TOLD = 8
_MOST_ROWS = 40_000


def find_delays(prepared: Prepared, target: int) -> list[Delay]:
    """From training rows, for the numeric inputs that matter most; the engineer's own stand."""
    columns, rows = prepared.cleaner.columns, np.flatnonzero(prepared.rows(Part.TRAINING))
    data, training = excerpt(TrainingSet.of(prepared), in_runs(rows, _MOST_ROWS))
    return [
        Delay(tag=columns[column].name, **response._asdict())
        for column, response in Discovery(data, training).delays(target, _MOST_TOLD)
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
