"""Making, changing and removing accounts and API tokens."""

import secrets

from engine.base.errors import InputError
from engine.base.language import N_, _
from stoker.access.codes import is_code, withdraw_code
from stoker.access.directory import digest, fold
from stoker.access.names import checked_name
from stoker.access.passwords import hash_password
from stoker.access.people import Person, Role
from stoker.administration.audit import CHANGED_ROLE, CREATED_ACCOUNT
from stoker.server.workspace import Workspace
from store import accounts
from store.accounts import Account as Account
from store.accounts import Token
from store.audit import record
from store.database import ChangedError


def create_account(
    workspace: Workspace, person: Person, name: str, role: Role, password: str
) -> None:
    person.require(Role.ADMINISTRATOR)
    name, password_hash = checked_name(name), hash_password(password)
    with workspace.directory.change() as transaction:
        if workspace.directory.named(name):
            raise InputError(_("There is already an account “{name}”.").format(name=name))
        accounts.add_account(transaction, name, role, password_hash)
        record(transaction, person.name, CREATED_ACCOUNT, f"{name} · {role}")
        if not workspace.directory.accounts:
            withdraw_code(workspace.database.folder)


def change_account(
    workspace: Workspace, person: Person, seen: Account, role: Role, password: str
) -> None:
    """All or nothing. A blank password keeps the present one."""
    person.require(Role.ADMINISTRATOR)
    _change(workspace, person.name, seen, role, password and hash_password(password))


def change_own_password(workspace: Workspace, seen: Account, password: str) -> None:
    """For someone who has just given that account's present password."""
    _change(workspace, seen.name, seen, seen.role, hash_password(password))


def remove_account(workspace: Workspace, person: Person, seen: Account) -> None:
    person.require(Role.ADMINISTRATOR)
    with workspace.directory.change() as transaction:
        _check_unchanged(workspace, seen)
        accounts.delete_account(transaction, seen.id)
        record(transaction, person.name, N_("Removed an account"), seen.name)


def _change(workspace: Workspace, who: str, seen: Account, role: Role, password_hash: str) -> None:
    with workspace.directory.change() as transaction:
        _check_unchanged(workspace, seen)
        if password_hash:
            accounts.set_password_hash(transaction, seen.id, password_hash)
            record(transaction, who, N_("Changed a password"), seen.name)
        if role != seen.role:
            accounts.set_role(transaction, seen.id, role)
            record(transaction, who, CHANGED_ROLE, f"{seen.name} · {role}")


def _check_unchanged(workspace: Workspace, seen: Account) -> None:
    if workspace.directory.accounts.get(seen.id) != seen:
        raise ChangedError


def redeem_code(workspace: Workspace, code: str, name: str, password: str, address: str) -> Account:
    """The account of that name, new or not, becomes an administrator with this password."""
    directory, folder = workspace.directory, workspace.database.folder
    wrong = InputError(
        _("The code is wrong, used or over a day old. “stoker reset-password” prints a new one.")
    )
    if not directory.throttle.check(f"code {address}", address, lambda: is_code(folder, code)):
        raise wrong
    name, password_hash = checked_name(name), hash_password(password)
    with directory.change() as transaction:
        if not is_code(folder, code):  # Another request was quicker.
            raise wrong
        if account := directory.named(name):
            account_id = account.id
            accounts.set_role(transaction, account_id, Role.ADMINISTRATOR)
            accounts.set_password_hash(transaction, account_id, password_hash)
        else:
            account_id = accounts.add_account(transaction, name, Role.ADMINISTRATOR, password_hash)
        record(transaction, name, N_("Became administrator with a one-time code"), name)
        withdraw_code(folder)
    return directory.accounts[account_id]


def create_token(workspace: Workspace, person: Person, name: str) -> str:
    """The token itself, which cannot be shown again."""
    person.require(Role.ADMINISTRATOR)
    if person.account_id is None:
        raise InputError(_("The API needs no token until there is an account."))
    name, token = checked_name(name), f"stoker_{secrets.token_urlsafe()}"
    with workspace.directory.change() as transaction:
        if fold(name) in (fold(one.name) for one in workspace.directory.tokens.values()):
            raise InputError(_("There is already a token “{name}”.").format(name=name))
        accounts.add_token(transaction, name, person.account_id, digest(token))
        record(transaction, person.name, N_("Created an API token"), name)
    return token


def revoke_token(workspace: Workspace, person: Person, token: Token) -> None:
    person.require(Role.ADMINISTRATOR)
    with workspace.directory.change() as transaction:
        accounts.delete_token(transaction, token.id)
        record(transaction, person.name, N_("Revoked an API token"), token.name)
