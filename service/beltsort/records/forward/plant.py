"""The plant's side: one line's rows in the tables that all lines share."""

import re
from datetime import datetime
from importlib.resources import files
from typing import Any, Self

from pydantic_core import to_json

from beltsort.errors import RefusalError
from beltsort.records.forward.outbox import Rows
from beltsort.records.forward.server import Cursor

_TABLES = ["beltsort.lines", "beltsort.lots", "beltsort.verdicts", "beltsort.events"]
_LOCK = int.from_bytes(b"beltsort")
_JSON_COLUMNS = ("recipe", "old", "new")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Plant:
    """Lasts for one transaction."""

    def __init__(self, cursor: Cursor, line_id: int, name: str) -> None:
        self._cursor, self._line_id, self._name = cursor, line_id, name

    @classmethod
    def joined(cls, cursor: Cursor, name: str, origin: str) -> Self:
        """Makes the tables and the line's row if they are missing, and locks that row."""
        _make_tables(cursor)
        find = "SELECT id, name, origin FROM beltsort.lines WHERE %s = name OR %s = origin"
        add = "INSERT INTO beltsort.lines (name, origin) VALUES (%s, %s) ON CONFLICT DO NOTHING"
        while not (found := cursor.execute(f"{find} FOR UPDATE", (name, origin)).fetchall()):
            cursor.execute(add, (name, origin))
        for _, its_name, its_origin in found:
            if its_name != name:
                raise RefusalError(
                    f"these records were forwarded as the line {its_name!r}. If that line is now "
                    f"{name!r}, rename it in `beltsort.lines`; a new line needs a new `state_dir`"
                )
            if its_origin != origin:
                raise RefusalError(
                    f"another line forwards as {name!r}. Change `line.name`; or, if this line "
                    "takes its place, retire that one in `beltsort.lines`"
                )
        return cls(cursor, found[0][0], name)

    def resume_at(self, table: str, mark: int, last_given: int) -> int:
        """The mark, or an earlier id if the plant has lost rows since it was made."""
        last = f"SELECT max(id) FROM beltsort.{table} WHERE line_id = %(line)s"
        values = {"line": self._line_id, "mark": mark}
        query = f"SELECT ({last}), ({last} AND id <= %(mark)s)"
        ((newest, resume_at),) = self._cursor.execute(query, values)
        if (newest or 0) > last_given:
            raise self._twin()
        return resume_at or 0

    def add(self, table: str, rows: Rows) -> None:
        """Skips those that are there already, as after a commit whose answer was lost."""
        if rows:
            span = (self._line_id, rows[0]["id"], rows[-1]["id"])
            among = "line_id = %s AND id BETWEEN %s AND %s"
            query = f"SELECT id, time FROM beltsort.{table} WHERE {among}"
            there = dict[int, datetime](self._cursor.execute(query, span))
            if any(there.get(row["id"], row["time"]) != row["time"] for row in rows):
                raise self._twin()
            self._copy(table, [row for row in rows if row["id"] not in there])

    def update_lots(self, rows: Rows) -> None:
        if not rows:
            return
        names = list(rows[0])
        old, new = (", ".join(f"{side}.{name}" for name in names) for side in ("lots", "excluded"))
        self._cursor.executemany(
            f"INSERT INTO beltsort.lots (line_id, {', '.join(names)}) "
            f"VALUES (%s{', %s' * len(names)}) ON CONFLICT (line_id, id) "
            f"DO UPDATE SET ({', '.join(names)}) = ({new}) WHERE ({old}) IS DISTINCT FROM ({new})",
            map(self._values, rows),
        )

    def _copy(self, table: str, rows: Rows) -> None:
        if rows:
            statement = f"COPY beltsort.{table} (line_id, {', '.join(rows[0])}) FROM STDIN"
            with self._cursor.copy(statement) as copy:
                for row in rows:
                    copy.write_row(self._values(row))

    def _values(self, row: Any) -> list[object]:
        values: list[object] = [self._line_id]
        for name, value in row.items():
            as_json = name in _JSON_COLUMNS and value is not None
            values.append(_json(value) if as_json else _storable(value))
        return values

    def _twin(self) -> RefusalError:
        return RefusalError(
            f"the plant has records of {self._name!r} that this line did not make, so a copy of "
            "its state folder has been forwarding too. Stop the copy, and retire the line's row "
            "in `beltsort.lines`"
        )


def _make_tables(cursor: Cursor) -> None:
    """`IF NOT EXISTS` alone fails when two lines ask at once, or one that may not create."""
    missing = "SELECT FROM unnest(%s::text[]) AS name WHERE to_regclass(name) IS NULL"
    if cursor.execute(missing, [_TABLES]).rowcount:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        cursor.execute(files(__package__).joinpath("schema.sql").read_bytes())


def _json(value: object) -> str:
    return to_json(_storable(value), inf_nan_mode="strings").decode()


def _storable(value: Any) -> Any:
    """PostgreSQL has no NUL in text, and one row that it refused would hold up all after it."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    return list(map(_storable, value)) if isinstance(value, list) else value
