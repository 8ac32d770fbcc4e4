"""Small facts by name, as JSON, that must be committed together with other records."""

from typing import Any

from sqlalchemy import Connection, delete, insert, select

from beltsort.records.tables import notes


def get(connection: Connection, name: str) -> Any:
    """None if there is none."""
    return connection.scalar(select(notes.c.value).where(notes.c.name == name))


def put(connection: Connection, name: str, value: object) -> None:
    connection.execute(insert(notes).prefix_with("OR REPLACE"), {"name": name, "value": value})


def drop(connection: Connection, name: str) -> None:
    connection.execute(delete(notes).where(notes.c.name == name))
