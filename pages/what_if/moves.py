"""The What-if page's sliders, goal and outcomes."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import streamlit as st

from engine.analysis.advice import Goal
from engine.base.formatting import decimals
from engine.base.language import _
from engine.model.trust import STRANGE
from pages.shared.text import plain
from stoker.reports.summaries import doubt_sentences
from stoker.sensors.what_if import WhatIf


def ask_moves(what_if: WhatIf, key: str, jump_to: Mapping[str, float] | None) -> dict[str, float]:
    """`jump_to` sets the sliders; a control that it does not name goes back to the row's value."""
    point, moves = what_if.point, {}
    labels = {tag.name: tag.label for tag in point.model.cleaner.inputs}
    for control in what_if.controls:
        tag, now = control.tag, float(point.inputs[control.tag].iloc[0])
        if jump_to is not None or f"{key}-{tag}" not in st.session_state:
            st.session_state[f"{key}-{tag}"] = (jump_to or {}).get(tag, now)
        digits = decimals(control.high - control.low)
        moves[tag] = st.slider(
            plain(_("{tag}, was {value}").format(tag=labels[tag], value=f"{now:.{digits}f}")),
            min(control.low, now),
            max(control.high, now),
            step=10.0**-digits,
            format=f"%.{digits}f",
            key=f"{key}-{tag}",
        )
    return moves


def ask_goal(what_if: WhatIf) -> Goal:
    targets = what_if.point.model.cleaner.targets
    aims: dict[Literal["lower", "raise", "hit"], str] = {
        "lower": _("As low as possible"),
        "raise": _("As high as possible"),
        "hit": _("At a value"),
    }
    names = [tag.name for tag in targets]
    target = names.index(st.selectbox(_("Target"), names)) if len(names) > 1 else 0
    label = plain(_("I want {tag}").format(tag=names[target]))
    aim = st.selectbox(label, aims, format_func=aims.__getitem__)
    if aim != "hit":
        return Goal(target, aim)
    usual = float(f"{what_if.point.model.calibrated.calibrations[target].centre:.4g}")
    value = st.number_input(plain(targets[target].label), value=usual, format="%g")
    return Goal(target, aim, value)


def show_outcomes(what_if: WhatIf, moves: Mapping[str, float]) -> None:
    for affected in what_if.affected:
        sensor, point = affected.sensor, affected.point
        if point is None:
            message = _("“{sensor}” has no prediction for this row.")
            st.caption(plain(message.format(sensor=sensor.name)))
            continue
        bands, novelty = point.what_if(moves)
        for target, (tag, band) in enumerate(zip(point.model.cleaner.targets, bands, strict=True)):
            (before, after), width = band.corrected, band.half_width[1]
            digits, alarm = decimals(width, 2), sensor.setup.alarm(tag.name)
            with st.container(border=True):
                st.metric(
                    plain(" · ".join(dict.fromkeys((sensor.name, tag.name)))),
                    plain(f"{after:,.{digits}f} {tag.unit}"),
                    f"{after - before:+,.{digits}f}" if round(after - before, digits) else None,
                    delta_color="off",
                )
                interval = _("90% interval: {} to {}. With no move it would settle at {}.")
                bound = point.model.cleaner.recipe.bound(tag.name)
                figures = bound.clip(np.array([after - width, after + width, before]))
                st.caption(plain(interval.format(*(f"{one:,.{digits}f}" for one in figures))))
                for sentence in doubt_sentences(point.model, target):
                    st.warning(plain(sentence))
                if alarm.excludes(band.corrected)[1]:
                    st.error(plain(_("This breaks the alarm limit {limit}.").format(limit=alarm)))
                if affected.health and affected.health.state.alarming:
                    st.warning(plain(affected.health.evidence), title=affected.health.state.label)
                if novelty[1] > STRANGE:
                    st.warning(_("The plant has not run like this in the model's history."))
