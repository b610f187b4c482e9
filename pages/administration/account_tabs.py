"""The Administration page's tabs for accounts and API tokens."""

from functools import partial

import streamlit as st

from engine.base.formatting import moment
from engine.base.language import _
from pages.shared.actions import act, act_if_confirmed, fresh_key, mark
from pages.shared.language import relabelled
from pages.shared.text import list_row
from stoker.access.directory import digest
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
    key = fresh_key("new account")
    with st.form(f"form {key}"), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(_("User name"), key=f"name {key}", autocomplete="off")
        role = st.selectbox(
            _("Role"),
            roles,
            format_func=lambda one: one.label,
            key=relabelled(f"role {key}"),
            help=duties,
        )
        password = _ask_password(f"password {key}")
        create = partial(accounts.create_account, workspace(), person, name, role, password)
        act(
            _("Create account"), create, "new account", button=st.form_submit_button, type="primary"
        )
    for account in directory.accounts.values():
        with list_row(account.name, account.role.label):
            _offer_changes(person, account)
            _offer_removal(person, account)


def _ask_password(key: str) -> str:
    label = _("Password, of {} characters or more").format(SHORTEST)
    return st.text_input(
        label, type="password", key=key, max_chars=200, autocomplete="new-password"
    )


def _offer_changes(person: Person, account: Account) -> None:
    roles, about = list(Role), ("change", account)
    with (
        st.popover(_("Change"), key=f"ask {fresh_key(about)}"),
        st.form(f"account {account.id}", border=False),
    ):
        role = st.radio(_("Role"), roles, roles.index(account.role), lambda one: one.label)
        password = _ask_password(f"password after {mark(account.password_hash)}")
        st.caption(_("Leave it blank to keep the present one."))
        save = partial(accounts.change_account, workspace(), person, account, role, password)
        act(_("Save"), save, about, _("Saved."), st.form_submit_button, type="primary")


def _offer_removal(person: Person, account: Account) -> None:
    loss = _("“{name}” is signed out at once. Their work stays.").format(name=account.name)
    tokens = workspace().directory.tokens.values()
    if names := ", ".join(token.name for token in tokens if token.account_id == account.id):
        loss += " " + _("The API tokens that they made stop working: {}.").format(names)
    remove = partial(accounts.remove_account, workspace(), person, account)
    act_if_confirmed(_("Remove"), loss, remove, ("remove", account, names))


def show_tokens(person: Person) -> None:
    directory = workspace().directory
    if directory.open:
        st.info(_("The API needs no token until there is an account."))
        return
    st.caption(_("A token lets a program list sensors and predict, as an operator can."))
    secrets = st.session_state.setdefault("new tokens", {})  # Until they have been copied.
    key = fresh_key("new token")
    with st.form(f"form {key}"), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(_("Name of the program"), key=f"name {key}")

        def create() -> None:
            secret = accounts.create_token(workspace(), person, name)
            secrets[digest(secret)] = secret

        act(_("Create token"), create, "new token", button=st.form_submit_button, type="primary")
    for token in directory.tokens.values():
        maker = directory.accounts[token.account_id].name
        with list_row(token.name, maker, moment(token.created)):
            loss = _("Programs that use it are refused at once.")
            revoke = partial(accounts.revoke_token, workspace(), person, token)
            act_if_confirmed(_("Revoke"), loss, revoke, ("revoke", token.id))
        if secret := secrets.get(token.digest):
            st.success(_("Copy this header now: it cannot be shown again."))
            st.code(f"Authorization: Bearer {secret}", language=None)
            act(_("I have copied it"), partial(secrets.pop, token.digest), ("copied", token.id))
