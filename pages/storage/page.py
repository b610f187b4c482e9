import streamlit as st

from engine.base.formatting import size
from engine.base.language import _
from pages.shared.text import show_figures, show_tabs
from pages.storage.holdings import show_holdings
from stoker.administration import storage
from stoker.web.lifespan import workspace

st.title(_("Storage"))
show_figures({title: size(count) for title, count in storage.disk_use(workspace()).items()})
st.caption(_("The sizes below include what depends on each."))
views = {
    _("Datasets"): lambda space: show_holdings(storage.datasets(space)),
    _("Studies"): lambda space: show_holdings(storage.studies(space)),
    _("Sensors"): lambda space: show_holdings(storage.sensors(space)),
}
if storage.damaged(workspace()):
    views = {_("Damaged"): lambda space: show_holdings(storage.damaged(space))} | views
show_tabs(views, workspace())
