"""Choosing methods: a short list in plain words, with the rest folded away."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from engine.base.language import _
from engine.base.options import options_of
from engine.model.model import Setting
from engine.optimisers.searches import SEARCHES
from engine.training.catalogue import METHODS, NETWORKS, PUBLISHED, lookup, settings_of
from engine.training.plan import AUTO, MEAN, MOST_REPEATS, PERSISTENCE, Plan, make_plan
from pages.shared.forms import ask
from pages.shared.language import relabelled
from pages.shared.text import plain

_SHORT_LIST = (AUTO, *PUBLISHED)
_USUAL_REPEATS = 3
_PAIRINGS = [f"{search}-{network}" for network in NETWORKS for search in SEARCHES]
_BUDGET = "evaluations"
_KEPT: dict[str, Any] = {"persist_state": "session"}
"""The choices outlast a look at another page."""


def ask_methods() -> list[str]:
    chosen = []
    with st.container(gap="xsmall"):
        for name in _SHORT_LIST:
            entry = METHODS[name]
            label = f":gray-badge[{plain(_(entry.title))}] {plain(_(entry.summary))}"
            if st.checkbox(label, name == AUTO, key=f"method-{name}", wrap=True, **_KEPT):
                chosen.append(name)
    return chosen


def ask_details(chosen: list[str]) -> Callable[[Iterable[str]], list[Plan]]:
    """Adds any further methods to `chosen`, and returns the maker of plans with these settings."""
    with st.expander(_("More methods and settings"), icon=":material/tune:"):
        taken = {*_SHORT_LIST, MEAN, PERSISTENCE}
        chosen += st.multiselect(
            _("Other methods, and any search with any network"),
            [name for name in dict.fromkeys([*METHODS, *_PAIRINGS]) if name not in taken],
            format_func=lambda name: f"{_(lookup(name).title)} · {_(lookup(name).summary)}",
            placeholder=_("Choose methods"),
            select_all=False,
            key=relabelled("other methods"),
            **_KEPT,
        )
        with st.grid(3, min_column_width=130, vertical_alignment="bottom"):
            repeats = st.number_input(
                _("Seeds per run"),
                1,
                MOST_REPEATS,
                None,
                placeholder=_("Automatic"),
                help=_(
                    "Each seed is a fresh random start. Their spread shows how steady a "
                    "method is. Automatic is three, or one for Auto."
                ),
                key="repeats",
                **_KEPT,
            )
            seed = st.number_input(_("First seed"), 0, 1_000_000, 0, key="seed", **_KEPT)
            budget = st.number_input(
                _("Equal evaluations"),
                100,
                10_000_000,
                None,
                step=1000,
                placeholder=_("Off"),
                help=_("For a fair comparison, let every search score this many candidates."),
                key=_BUDGET,
                **_KEPT,
            )
        settings: dict[str, dict[str, Setting]] = {}
        titles = [plain(_(lookup(name).title)) for name in chosen]
        for name, tab in zip(chosen, st.tabs(titles) if chosen else [], strict=True):
            options = options_of(settings_of(name))
            options.pop(_BUDGET, None)
            with tab:
                st.caption(plain(_(lookup(name).summary)))
                with st.grid(3, min_column_width=170, vertical_alignment="bottom"):
                    settings[name] = {
                        setting: ask(option, f"settings-{name}", option.default, **_KEPT)
                        for setting, option in options.items()
                    }

    def plan(name: str) -> Plan:
        shared = {_BUDGET: budget} if _BUDGET in settings_of(name) else {}
        usual = 1 if name == AUTO else _USUAL_REPEATS  # Auto is an average of many fits already.
        return make_plan(name, settings.get(name, {}) | shared, repeats or usual, seed)

    return lambda names: [plan(name) for name in names]
