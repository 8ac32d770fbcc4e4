"""The tables. A line stores 9 million verdicts a day, so a verdict's row holds only numbers."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from beltsort.verdict import Decision, Ejection, Reason

MAX_ID = 2**63 - 1

NAMED = ("stream", "label", "model", "calibration")
"""The fields of a verdict that are stored as the id of a row in `names`."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class Milliseconds(TypeDecorator[datetime]):
    """A time, stored as milliseconds since 1970 in UTC."""

    impl = Integer
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // _MILLISECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MILLISECOND


class Coded(TypeDecorator[StrEnum]):
    """An enum's member, stored as its position. New members must go at the enum's end."""

    impl = Integer
    cache_ok = True

    def __init__(self, enum: type[StrEnum]) -> None:
        super().__init__()
        self.enum = enum
        self._members = tuple(enum)

    def process_bind_param(self, value: StrEnum | None, dialect: Dialect) -> int | None:
        return None if value is None else self._members.index(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self._members[value]


_JSON = JSON(none_as_null=True)

metadata = MetaData()

names = Table(
    "names",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
)

lots = Table(
    "lots",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("opened", Milliseconds, nullable=False),
    Column("opened_by", Text),  # null for an automatic lot
    Column("closed", Milliseconds),
    Column("product", Text),
    Column("recipe", _JSON),
    Column("hold", Text),
    Column("dropped", Integer, nullable=False, server_default="0"),
    # A challenge test is a lot of its own, which keeps its pieces out of the other's totals.
    Column("challenge_of", ForeignKey("lots.id")),
    Column("pieces", Text),
    Column("fed", Integer),
    Column("recovered", Integer),
    sqlite_autoincrement=True,
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Milliseconds, nullable=False),
    Column("lot", ForeignKey(lots.c.id), nullable=False),
    Column("decision", Coded(Decision), nullable=False),
    Column("reason", Coded(Reason), nullable=False),
    Column("ejection", Coded(Ejection), nullable=False),
    Column("score", Float),
    Column("first_line", Integer, nullable=False),
    Column("last_line", Integer, nullable=False),
    Column("first_sample", Integer, nullable=False),
    Column("last_sample", Integer, nullable=False),
    Column("centroid_line", Float, nullable=False),
    Column("centroid_sample", Float, nullable=False),
    Column("area_px", Integer, nullable=False),
    Column("latency_ms", Float),
    Column("novelty", Float),
    *(Column(field, ForeignKey(names.c.id)) for field in NAMED),
    # SQLite ends every index with the id, so each filter's page is one range of one index.
    Index("verdicts_by_decision", "decision"),
    Index("verdicts_by_lot", "lot"),
    Index("verdicts_by_lot_and_decision", "lot", "decision"),
    sqlite_autoincrement=True,  # an id is not given again, even if its row is deleted
)

is_scheduled = verdicts.c.ejection == Ejection.SCHEDULED
Index("verdicts_scheduled", verdicts.c.id, sqlite_where=is_scheduled)

tallies = Table(
    "tallies",
    metadata,
    Column("lot", ForeignKey(lots.c.id), primary_key=True),
    Column("decision", Coded(Decision), primary_key=True),
    Column("reason", Coded(Reason), primary_key=True),
    Column("ejection", Coded(Ejection), primary_key=True),
    *(Column(field, Integer, primary_key=True) for field in ("label", "model", "calibration")),
    Column("kernels", Integer, nullable=False),
)
"""Verdicts, counted by triggers as they are stored and settled. A name that is null is 0 here."""

evidence = Table(
    "evidence",
    metadata,
    Column("verdict", ForeignKey(verdicts.c.id), primary_key=True),
    Column("bytes", Integer, nullable=False),
    Column("taught", Text),  # a person's label, which keeps it from being evicted
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Milliseconds, nullable=False),
    Column("kind", Text, nullable=False),
    Column("lot", ForeignKey(lots.c.id), nullable=False),
    Column("stream", Text),
    Column("first_line", Integer),
    Column("last_line", Integer),
    Column("detail", Text),
    Column("since", Milliseconds),
    Column("blown_off", Boolean),
    Column("person", Text),
    Column("old", _JSON),
    Column("new", _JSON),
    Index("events_by_kind", "kind"),
    Index("events_by_lot", "lot"),
    sqlite_autoincrement=True,
)

products = Table(
    "products",
    metadata,
    Column("name", Text, primary_key=True),
    Column("recipe", _JSON, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("sha256", Text, nullable=False),
)

notes = Table(
    "notes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", _JSON),
)
