"""The person on whose behalf a use case runs."""

from dataclasses import dataclass

from engine.base.errors import InputError
from engine.base.language import _
from store.accounts import Role as Role


class NotAllowedError(InputError):
    pass


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    account_id: int | None = None

    def may(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)

    def require(self, role: Role) -> None:
        if not self.may(role):
            raise NotAllowedError(
                _("This needs the role “{role}”. An administrator can give it to you.").format(
                    role=role.label
                )
            )


AT_THE_SERVER = Person("", Role.ADMINISTRATOR)
"""Whoever sits at the machine itself, for as long as Stoker is not shared."""
