"""Accounts, API tokens and ended sessions. No password or token is stored, only its hash."""

from dataclasses import astuple, dataclass
from datetime import datetime
from enum import StrEnum

from engine.base.errors import InputError
from engine.base.language import _
from store.database import Database, Transaction, one_row


class Role(StrEnum):
    """Each may do all that the ones before it may."""

    OPERATOR = "operator"
    ENGINEER = "engineer"
    ADMINISTRATOR = "administrator"

    @property
    def label(self) -> str:
        labels = (_("Operator"), _("Engineer"), _("Administrator"))
        return labels[list(Role).index(self)]


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    role: Role
    password_hash: str
    created: datetime


@dataclass(frozen=True)
class Token:
    id: int
    name: str
    account_id: int
    digest: str
    created: datetime


def list_accounts(database: Database) -> list[Account]:
    query = "SELECT id, name, role, password_hash, created FROM accounts ORDER BY lower(name)"
    return [
        Account(number, name, Role(role), *rest)
        for number, name, role, *rest in database.rows(query)
    ]


def add_account(transaction: Transaction, name: str, role: Role, password_hash: str) -> int:
    query = (
        "INSERT INTO accounts (name, role, password_hash, created) VALUES (?, ?, ?, ?) RETURNING id"
    )
    (account_id,) = one_row(transaction, query, name, role.value, password_hash, datetime.now())
    _keep_an_administrator(transaction)
    return account_id


def set_role(transaction: Transaction, account_id: int, role: Role) -> None:
    one_row(
        transaction,
        "UPDATE accounts SET role = ? WHERE id = ? RETURNING id",
        role.value,
        account_id,
    )
    _keep_an_administrator(transaction)


def set_password_hash(transaction: Transaction, account_id: int, password_hash: str) -> None:
    query = "UPDATE accounts SET password_hash = ? WHERE id = ? RETURNING id"
    one_row(transaction, query, password_hash, account_id)


def delete_account(transaction: Transaction, account_id: int) -> None:
    """Its tokens go too: whoever made a token may have kept it."""
    one_row(transaction, "DELETE FROM accounts WHERE id = ? RETURNING id", account_id)
    transaction.execute("DELETE FROM tokens WHERE account_id = ?", [account_id])
    _keep_an_administrator(transaction)


def _keep_an_administrator(transaction: Transaction) -> None:
    if not transaction.execute("FROM accounts WHERE role = 'administrator'").fetchall():
        raise InputError(_("There must be an administrator. Give another account that role first."))


def list_tokens(database: Database) -> list[Token]:
    query = "SELECT id, name, account_id, digest, created FROM tokens ORDER BY id"
    return [Token(*row) for row in database.rows(query)]


def add_token(transaction: Transaction, name: str, account_id: int, digest: str) -> None:
    one_row(
        transaction,
        "INSERT INTO tokens (name, account_id, digest, created) "
        "SELECT ?, id, ?, ? FROM accounts WHERE id = ? RETURNING id",
        name,
        digest,
        datetime.now(),
        account_id,
    )


def delete_token(transaction: Transaction, token_id: int) -> None:
    one_row(transaction, "DELETE FROM tokens WHERE id = ? RETURNING id", token_id)


def replace_accounts(
    transaction: Transaction, accounts: list[Account], tokens: list[Token]
) -> None:
    """They get new ids, since this database may yet give out the ones that they had."""
    transaction.execute("DELETE FROM accounts; DELETE FROM tokens")
    query, ids = "INSERT INTO accounts VALUES (DEFAULT, ?, ?, ?, ?) RETURNING id", {}
    for account in accounts:
        (ids[account.id],) = one_row(transaction, query, *astuple(account)[1:])
    for token in tokens:
        transaction.execute(
            "INSERT INTO tokens VALUES (DEFAULT, ?, ?, ?, ?)",
            [token.name, ids[token.account_id], token.digest, token.created],
        )


def ended_sessions(database: Database) -> set[str]:
    return {session for (session,) in database.rows("SELECT session FROM sign_outs")}


def end_session(transaction: Transaction, session: str, forget_before: datetime) -> None:
    transaction.execute("DELETE FROM sign_outs WHERE created < ?", [forget_before])
    transaction.execute("INSERT INTO sign_outs VALUES (?, ?)", [session, datetime.now()])
