"""Hashing passwords, and slowing down anyone who guesses at them."""

import secrets
import threading
from collections.abc import Callable
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from engine.base.errors import InputError
from engine.base.language import _

SHORTEST = 8
_HASHER = PasswordHasher()
# The tight limit is on the pair, so that one stranger cannot lock an account's owner out.
_PER_PAIR, _PER_ADDRESS, _PER_NAME = (parse(f"{count}/5 minutes") for count in (5, 20, 30))


class ThrottledError(InputError):
    pass


def hash_password(password: str) -> str:
    if len(password) < SHORTEST:
        raise InputError(_("Choose a password of at least {} characters.").format(SHORTEST))
    return _HASHER.hash(password)


def matches(password_hash: str | None, password: str) -> bool:
    """As slow without a hash as with one, so that the time does not tell which names exist."""
    try:
        return _HASHER.verify(password_hash or _decoy(), password)
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())


class Throttle:
    """Guesses take turns, so none slips past the count and hashing's memory is bounded."""

    def __init__(self) -> None:
        self._wrong = MovingWindowRateLimiter(MemoryStorage())
        self._turn = threading.Lock()

    def check(self, name: str, address: str, is_right: Callable[[], bool]) -> bool:
        limits = ((_PER_PAIR, name, address), (_PER_ADDRESS, address), (_PER_NAME, name))
        with self._turn:
            if not all(self._wrong.test(*limit) for limit in limits):
                raise ThrottledError(_("Too many wrong tries. Wait five minutes."))
            if is_right():
                self._wrong.clear(*limits[0])
                return True
            for limit in limits:
                self._wrong.hit(*limit)
            return False
