import streamlit as st

from engine.base.formatting import size
from engine.base.language import _
from pages.shared.text import show_tabs
from pages.storage.holdings import show_holdings
from stoker.administration import storage
from stoker.web.lifespan import workspace

st.title(_("Storage"))
figures = storage.disk_use(workspace())
with st.grid(len(figures), min_column_width=150):
    for name, count in figures.items():
        st.metric(name, size(count), border=True)
st.caption(_("The sizes below include what depends on each."))
show_tabs(
    {
        _("Datasets"): lambda space: show_holdings(storage.datasets(space)),
        _("Studies"): lambda space: show_holdings(storage.studies(space)),
        _("Sensors"): lambda space: show_holdings(storage.sensors(space)),
    },
    workspace(),
)
