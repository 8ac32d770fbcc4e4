"""Who a token stands for, what they may do, and the record of what they did."""

import hashlib
import secrets
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from sqlalchemy import Connection, delete, insert, select

from beltsort.errors import RefusalError
from beltsort.records import journal
from beltsort.records.event import Event
from beltsort.records.store import Store
from beltsort.records.tables import tokens

FIRST = "admin"
"""The name of the token in `state_dir/token`."""
CONFIG_FILE = "config file"
"""The `person` of an edit, since a file does not say who made it."""


class Role(StrEnum):
    OPERATOR = "operator"
    QUALITY = "quality"


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    store: Store = field(repr=False)

    def did(self, kind: str, **fields: Any) -> None:
        """Records a change that has been made, as an `Event` with these fields."""
        with self.store.writing() as connection:
            self.does(connection, kind, **fields)

    def does(self, connection: Connection, kind: str, **fields: Any) -> None:
        """The same, in the transaction that makes the change."""
        journal.note(connection, Event(kind=kind, person=self.name, **fields))


class People:
    """Only a token's hash is stored. They are kept in memory too, so a check needs no disk."""

    def __init__(self, store: Store, first_token: str) -> None:
        self._store = store
        self._by_hash = {_hash(first_token): Person(FIRST, Role.QUALITY, store)}
        with store.reading() as connection:
            for name, role, sha256 in connection.execute(select(tokens)):
                self._by_hash[sha256] = Person(name, Role(role), store)

    @property
    def roles(self) -> dict[str, Role]:
        return {person.name: person.role for person in list(self._by_hash.values())}

    def holder(self, token: str) -> Person | None:
        return self._by_hash.get(_hash(token))

    def admit(self, name: str, role: Role, who: Person) -> str:
        if name == CONFIG_FILE:
            raise RefusalError(f"in the records, {name!r} stands for edits; choose another name")
        token = secrets.token_urlsafe(32)
        with self._store.writing() as connection:
            if name == FIRST or connection.scalar(select(tokens).where(tokens.c.name == name)):
                raise RefusalError(f"{name} has a token already; revoke it first")
            connection.execute(insert(tokens), {"name": name, "role": role, "sha256": _hash(token)})
            who.does(connection, "token", detail=name, new=role)
        self._by_hash[_hash(token)] = Person(name, role, self._store)
        return token

    def revoke(self, name: str, who: Person) -> None:
        if name == FIRST:
            raise RefusalError("to replace the first token, delete `state_dir/token` and restart")
        with self._store.writing() as connection:
            gone = delete(tokens).where(tokens.c.name == name).returning(tokens)
            if not (row := connection.execute(gone).first()):
                raise HTTPException(404, f"No token has the name {name!r}.")
            who.does(connection, "token", detail=name, old=row.role)
        del self._by_hash[row.sha256]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


async def _anyone(request: Request) -> Person:
    """`Guard` has looked the token up."""
    person: Person | None = request.scope["person"]
    if not person:
        raise HTTPException(401, "This route needs a token.", {"WWW-Authenticate": "Bearer"})
    return person


Operator = Annotated[Person, Depends(_anyone)]
"""A route's parameter: the holder of a token of either role."""


async def _of_quality(who: Operator) -> Person:
    if who.role is not Role.QUALITY:
        raise HTTPException(403, f"This needs the role `quality`, and {who.name} is `{who.role}`.")
    return who


Quality = Annotated[Person, Depends(_of_quality)]
