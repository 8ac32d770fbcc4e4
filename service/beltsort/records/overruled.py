"""Products whose model or threshold quality has since replaced on the running line.

Applying one would undo that change. Nor can the product just follow the line, since the new model
may be meant for another product. So it is marked, until quality has said which is right.
"""

from sqlalchemy import Connection, select

from beltsort.recipe import Recipe
from beltsort.records import notes
from beltsort.records.tables import products

_NOTE = "overruled"


def by_whom(connection: Connection) -> dict[str, str]:
    """Who made the change, by product."""
    return notes.get(connection, _NOTE) or {}


def mark(connection: Connection, old: Recipe, new: Recipe, person: str) -> None:
    """A model that is replaced is overruled at any threshold. Going back lifts the mark."""
    marks = by_whom(connection)
    for name, stored in connection.execute(select(products)):
        its = (stored["model"], stored["threshold"])
        if its == (new.model, new.threshold):
            marks.pop(name, None)
        elif its == (old.model, old.threshold) or stored["model"] == old.model != new.model:
            marks[name] = person
    notes.put(connection, _NOTE, marks)


def settle(connection: Connection, product: str) -> None:
    marks = by_whom(connection)
    if marks.pop(product, None):
        notes.put(connection, _NOTE, marks)
