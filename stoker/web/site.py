"""Where the server listens, and the names that it answers to."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERYWHERE = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Site:
    url: str
    on_network: bool
    encrypted: bool
    shared: bool
    """Whether other machines can reach it, directly or through a proxy."""
    names: frozenset[str]

    @classmethod
    def at(cls, address: str | None, port: int, encrypted: bool, names: tuple[str, ...]) -> Self:
        address = (address or _EVERYWHERE[0]).lower()
        on_network = not is_loopback(address)
        host = socket.gethostname().lower() if address in _EVERYWHERE else address
        own = (socket.gethostname().lower(), socket.getfqdn().lower()) if on_network else ()
        url = f"http{'s' * encrypted}://{f'[{host}]' if ':' in host else host}:{port}"
        known = frozenset((*_LOOPBACK, host, *own, *(_name_in(name) for name in names)))
        return cls(url, on_network, encrypted, on_network or bool(names), known - {""})

    def answers_to(self, host: str, reached_at: str) -> bool:
        """Any other name may be a hostile site's, pointed here to get at a visitor's access."""
        return _name_in(host) in {*self.names, reached_at.removeprefix("::ffff:")}


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host.rpartition('://')[2]}").hostname or ""
    except ValueError:
        return ""
