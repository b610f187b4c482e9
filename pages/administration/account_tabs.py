"""The Administration page's tabs for accounts and API tokens."""

import streamlit as st

from engine.base.formatting import moment
from engine.base.language import _
from pages.shared.text import confirmed, errors_shown, list_row, rerun_saying
from stoker.access.passwords import SHORTEST
from stoker.access.people import Person, Role
from stoker.administration import accounts
from stoker.administration.accounts import Account
from stoker.web.lifespan import workspace


def show_accounts(person: Person) -> None:
    directory = workspace().directory
    if directory.open:
        st.info(
            _(
                "There are no accounts, so Stoker opens without sign-in, on this machine only. "
                "The first account is an administrator's, and turns sign-in on for everyone. You "
                "will then sign in with it."
            )
        )
    roles = [Role.ADMINISTRATOR] if directory.open else list(Role)
    duties = _(
        "An operator predicts shifts and views results. An engineer also builds models and puts "
        "them in service. An administrator also looks after accounts, API tokens and backups."
    )
    key = f"new account after {max(directory.accounts, default=0)}"  # A new key clears it.
    with st.form(key):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(_("User name"), autocomplete="off")
            role = st.selectbox(_("Role"), roles, format_func=lambda one: one.label, help=duties)
            password = _ask_password(f"{key} password")
            create = st.form_submit_button(_("Create account"), type="primary")
        if create:
            with errors_shown():
                accounts.create_account(workspace(), person, name, role, password)
                st.rerun()
    for account in directory.accounts.values():
        with list_row(account.name, account.role.label):
            key = f"change {account.id} {hash(account)}"
            with st.popover(_("Change"), key=key), errors_shown():
                _offer_changes(person, account)
            _offer_removal(person, account)


def _ask_password(key: str) -> str:
    label = _("Password, of {} characters or more").format(SHORTEST)
    return st.text_input(
        label, type="password", key=key, max_chars=200, autocomplete="new-password"
    )


def _offer_changes(person: Person, account: Account) -> None:
    with st.form(f"changes {account.id}", clear_on_submit=True, border=False):
        roles = list(Role)
        role = st.radio(_("Role"), roles, roles.index(account.role), lambda one: one.label)
        password = _ask_password(f"password {account.id}")
        st.caption(_("Leave it blank to keep the present one."))
        if st.form_submit_button(_("Save"), type="primary"):
            if password:
                accounts.set_password(workspace(), person, account, password)
            if role != account.role:
                accounts.change_role(workspace(), person, account, role)
            rerun_saying(_("Saved."), "success")


def _offer_removal(person: Person, account: Account) -> None:
    loss = _("“{name}” is signed out at once. Their work stays.").format(name=account.name)
    tokens = workspace().directory.tokens.values()
    if names := ", ".join(token.name for token in tokens if token.account_id == account.id):
        loss += " " + _("The API tokens that they made stop working: {}.").format(names)
    if confirmed(_("Remove"), loss, f"account {account.id}"):
        accounts.remove_account(workspace(), person, account)
        st.rerun()


def show_tokens(person: Person) -> None:
    directory = workspace().directory
    if directory.open:
        st.info(_("The API needs no token until there is an account."))
        return
    st.caption(_("A token lets a program list sensors and predict, as an operator can."))
    with st.form("new token", clear_on_submit=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(_("Name of the program"))
            create = st.form_submit_button(_("Create token"), type="primary")
        if create:
            with errors_shown():
                secret = accounts.create_token(workspace(), person, name)
                st.success(_("Copy this header now: it cannot be shown again."))
                st.code(f"Authorization: Bearer {secret}", language=None)
    for token in directory.tokens.values():
        maker = directory.accounts[token.account_id].name
        with list_row(token.name, maker, moment(token.created)):
            loss = _("Programs that use it are refused at once.")
            if confirmed(_("Revoke"), loss, f"token {token.id}"):
                accounts.revoke_token(workspace(), person, token)
                st.rerun()
