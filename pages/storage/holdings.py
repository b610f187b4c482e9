"""A list of what is stored, and deleting from it."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from engine.base.language import _
from pages.shared.actions import act_if_confirmed
from pages.shared.text import plain, show_table
from pages.shared.visit import visitor
from stoker.administration.storage import Item, delete
from stoker.web.lifespan import workspace


def show_holdings(items: Sequence[Item]) -> None:
    if not items:
        st.caption(_("There is none yet."))
        return
    rows = [
        {
            _("Name"): item.name,
            "MB": item.holding.bytes / 2**20 or None,
            _("Holds"): item.dependants,
            _("In service"): ", ".join(item.holding.serving),
        }
        for item in items
    ]
    show_table(pd.DataFrame(rows))
    by_id = {f"{item.kind.action} {item.id}": item for item in items}
    kind = items[0].kind.action
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            _("To delete"),
            by_id,
            None,
            lambda number: by_id[number].name,
            key=kind,
            placeholder=_("Choose one"),
        )
        if chosen is not None and not by_id[chosen].refusal:
            _offer_deletion(by_id[chosen])
    if chosen is not None and by_id[chosen].refusal:
        st.info(plain(by_id[chosen].refusal))


def _offer_deletion(item: Item) -> None:
    loss = _("With it will go: {}.") if item.dependants else _("Nothing depends on it.")
    act_if_confirmed(
        _("Delete"),
        loss.format(item.dependants),
        partial(delete, workspace(), visitor(), item),
        (item.kind.action, item.id, item.dependants),  # Nobody deletes more than they were told of.
        _("“{name}” is deleted.").format(name=item.name),
    )
