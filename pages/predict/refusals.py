"""Sensors that a file could not feed, and mapping a tag that has been renamed."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from engine.base.language import _
from engine.data.table import Table
from pages.shared.actions import act
from pages.shared.text import plain
from pages.shared.visit import is_engineer, visitor
from stoker.sensors.renamed_tags import Refusal, check_aliases, with_aliases
from stoker.sensors.versions import SensorRecord, save_setup
from stoker.web.lifespan import workspace

_MOST_RENAMED = 5


def show_refusals(refusals: Sequence[Refusal], table: Table, unanswered: bool) -> None:
    for rank, refusal in enumerate(sorted(refusals, key=lambda one: len(one.absent))):
        sensor = refusal.sensor
        # With few tags absent, the file is probably meant for this sensor.
        near = len(refusal.absent) <= _MOST_RENAMED
        title = _("Run without some tags: {sensor}") if refusal.ran else _("Not run: {sensor}")
        title = plain(title.format(sensor=sensor.name))
        expanded = near or (unanswered and not rank)
        with st.expander(title, expanded, icon=":material/block:"):
            st.warning(plain(refusal.reason))
            if not (refusal.absent and refusal.spare):
                continue
            aliases = {}
            for tag in refusal.absent[: 4 * _MOST_RENAMED]:
                label = plain(_("If “{tag}” has been renamed, it is now").format(tag=tag))
                hint = _("Choose the file's column")
                aliases[tag] = st.selectbox(
                    label, refusal.spare, None, key=f"alias-{sensor.id}-{tag}", placeholder=hint
                )
            chosen = {tag: alias for tag, alias in aliases.items() if alias}
            label = _("Remember and predict") if is_engineer() else _("Predict with these")
            rename = partial(_rename, sensor, chosen, table)
            act(label, rename, ("rename", sensor.id, sensor.setup), disabled=not chosen)


def as_mapped(sensor: SensorRecord) -> SensorRecord:
    return with_aliases(sensor, st.session_state.get(f"aliases-{sensor.id}", {}))


def _rename(sensor: SensorRecord, aliases: dict[str, str], table: Table) -> None:
    """An engineer changes the sensor. An operator's choice holds only in their own window."""
    check_aliases(workspace(), mapped := with_aliases(sensor, aliases), table)
    if is_engineer():
        save_setup(workspace(), visitor(), sensor, mapped.setup)
    else:
        st.session_state.setdefault(f"aliases-{sensor.id}", {}).update(aliases)
