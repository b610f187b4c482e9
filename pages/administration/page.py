import streamlit as st

from engine.base.language import _
from pages.administration.account_tabs import show_accounts, show_tokens
from pages.administration.server_tabs import show_audit_trail, show_backups
from pages.shared.text import show_tabs
from pages.shared.visit import visitor

st.title(_("Administration"))
views = {
    _("Accounts"): show_accounts,
    _("API tokens"): show_tokens,
    _("Backups"): show_backups,
    _("Audit trail"): show_audit_trail,
}
show_tabs(views, visitor())
