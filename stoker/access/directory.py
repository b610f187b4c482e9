"""Telling who a cookie or a token stands for. It answers from memory, for every request."""

import hashlib
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from itsdangerous import BadData, URLSafeTimedSerializer

from engine.base.errors import InputError
from engine.base.language import _
from stoker.access.passwords import Throttle, matches
from stoker.access.people import AT_THE_SERVER, Person, Role
from store.accounts import Account, end_session, ended_sessions, list_accounts, list_tokens
from store.database import Database, StorageError, Transaction

SESSION_LIFE = timedelta(days=14)
KEY_FILE = "cookie.key"


def digest(secret: str) -> str:
    """For secrets that are long and random, which need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Directory:
    def __init__(self, database: Database, shared: bool) -> None:
        self._database, self._shared = database, shared
        key = _signing_key(database.folder / KEY_FILE)
        self._signer = URLSafeTimedSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})
        # Cookies know no ports, so two Stokers on one machine need two names.
        self.cookie_name = f"stoker-{digest(key)[:8]}"
        self.throttle = Throttle()
        self._changing = threading.Lock()
        self._ended = ended_sessions(database)
        self._load()

    @property
    def open(self) -> bool:
        """Whether there is no sign-in."""
        return not (self._shared or self.accounts)

    def named(self, name: str) -> Account | None:
        return next((one for one in self.accounts.values() if fold(one.name) == fold(name)), None)

    def visitor(self, cookies: Mapping[str, str]) -> Person | None:
        if self.open:
            return AT_THE_SERVER
        if session := self._session(cookies):
            account = session[0]
            return Person(account.name, account.role, account.id)
        return None

    def program(self, token: str) -> Person | None:
        if self.open:
            return AT_THE_SERVER
        known = self.tokens.get(digest(token))
        return Person(f"{known.name} (API)", Role.OPERATOR) if known else None

    def sign_in(self, name: str, password: str, address: str) -> Account:
        account = self.named(name)
        stored = account.password_hash if account else None
        right = self.throttle.check(fold(name), address, lambda: matches(stored, password))
        if not (right and account):
            raise InputError(_("The name or the password is wrong."))
        return account

    def cookie_for(self, account: Account) -> str:
        """It holds only for the present password, so a new one signs everybody else out."""
        return self._signer.dumps([account.id, digest(account.password_hash), secrets.token_hex()])

    def sign_out(self, cookies: Mapping[str, str]) -> None:
        if session := self._session(cookies):
            self._ended.add(session[1])  # It ends even if the disk is too full to note that.
            with suppress(StorageError), self._database.transaction() as transaction:
                end_session(transaction, session[1], datetime.now() - 2 * SESSION_LIFE)

    @contextmanager
    def change(self) -> Iterator[Transaction]:
        """A transaction on accounts or tokens, which holds for every request once it ends."""
        with self._changing:
            with self._database.transaction() as transaction:
                yield transaction
            self._load()

    def _load(self) -> None:
        self.accounts = {account.id: account for account in list_accounts(self._database)}
        self.tokens = {token.digest: token for token in list_tokens(self._database)}

    def _session(self, cookies: Mapping[str, str]) -> tuple[Account, str] | None:
        try:
            account_id, stamp, session = self._signer.loads(
                cookies.get(self.cookie_name, ""), max_age=int(SESSION_LIFE.total_seconds())
            )
        except BadData:
            return None
        account = self.accounts.get(account_id)
        if account and stamp == digest(account.password_hash) and session not in self._ended:
            return account, session
        return None


def fold(name: str) -> str:
    return " ".join(name.casefold().split())


def _signing_key(path: Path) -> str:
    """Beside the database and not in it, so that a backup cannot be used to forge a cookie."""
    path.touch(0o600)
    if not path.stat().st_size:
        path.write_text(secrets.token_hex(), encoding="ascii")
    return path.read_text(encoding="ascii")
