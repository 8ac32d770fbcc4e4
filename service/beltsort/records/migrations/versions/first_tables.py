"""The tables of the first release."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, Text, text

revision = "1"
down_revision = None

_COUNT = """
    INSERT INTO tallies VALUES (
        {0}.lot, {0}.decision, {0}.reason, {0}.ejection,
        ifnull({0}.label, 0), ifnull({0}.model, 0), ifnull({0}.calibration, 0), {1}
    ) ON CONFLICT (lot, decision, reason, ejection, label, model, calibration)
    DO UPDATE SET kernels = kernels + excluded.kernels;
"""


def upgrade() -> None:
    op.create_table(
        "names",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
    )
    _create_lots()
    _create_verdicts()
    _create_tallies()
    _create_events()
    op.create_table(
        "evidence",
        Column("verdict", Integer, ForeignKey("verdicts.id"), primary_key=True),
        Column("bytes", Integer, nullable=False),
        Column("taught", Text),
    )
    op.create_table(
        "products", Column("name", Text, primary_key=True), Column("recipe", JSON, nullable=False)
    )
    op.create_table(
        "tokens",
        Column("name", Text, primary_key=True),
        Column("role", Text, nullable=False),
        Column("sha256", Text, nullable=False),
    )
    op.create_table("notes", Column("name", Text, primary_key=True), Column("value", JSON))


def _create_lots() -> None:
    op.create_table(
        "lots",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        Column("opened", Integer, nullable=False),
        Column("opened_by", Text),
        Column("closed", Integer),
        Column("product", Text),
        Column("recipe", JSON),
        Column("hold", Text),
        Column("dropped", Integer, nullable=False, server_default="0"),
        Column("challenge_of", Integer, ForeignKey("lots.id")),
        Column("pieces", Text),
        Column("fed", Integer),
        Column("recovered", Integer),
        sqlite_autoincrement=True,
    )


def _create_tallies() -> None:
    """No trigger follows a deletion, so retention leaves the totals as they are."""
    keys = ("decision", "reason", "ejection", "label", "model", "calibration")
    op.create_table(
        "tallies",
        Column("lot", Integer, ForeignKey("lots.id"), primary_key=True),
        *(Column(key, Integer, primary_key=True) for key in keys),
        Column("kernels", Integer, nullable=False),
    )
    add, take = _COUNT.format("new", 1), _COUNT.format("old", -1)
    op.execute(f"CREATE TRIGGER count_stored AFTER INSERT ON verdicts BEGIN {add} END")
    op.execute(f"CREATE TRIGGER count_settled AFTER UPDATE ON verdicts BEGIN {take} {add} END")


def _create_events() -> None:
    op.create_table(
        "events",
        Column("id", Integer, primary_key=True),
        Column("time", Integer, nullable=False),
        Column("kind", Text, nullable=False),
        Column("lot", Integer, ForeignKey("lots.id"), nullable=False),
        Column("stream", Text),
        Column("first_line", Integer),
        Column("last_line", Integer),
        Column("detail", Text),
        Column("since", Integer),
        Column("blown_off", Boolean),
        Column("person", Text),
        Column("old", JSON),
        Column("new", JSON),
        sqlite_autoincrement=True,
    )
    op.create_index("events_by_kind", "events", ["kind"])
    op.create_index("events_by_lot", "events", ["lot"])


def _create_verdicts() -> None:
    op.create_table(
        "verdicts",
        Column("id", Integer, primary_key=True),
        Column("time", Integer, nullable=False),
        Column("lot", Integer, ForeignKey("lots.id"), nullable=False),
        Column("decision", Integer, nullable=False),
        Column("reason", Integer, nullable=False),
        Column("ejection", Integer, nullable=False),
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
        Column("stream", Integer, ForeignKey("names.id")),
        Column("label", Integer, ForeignKey("names.id")),
        Column("model", Integer, ForeignKey("names.id")),
        Column("calibration", Integer, ForeignKey("names.id")),
        sqlite_autoincrement=True,
    )
    op.create_index("verdicts_by_decision", "verdicts", ["decision"])
    op.create_index("verdicts_by_lot", "verdicts", ["lot"])
    op.create_index("verdicts_by_lot_and_decision", "verdicts", ["lot", "decision"])
    op.create_index("verdicts_scheduled", "verdicts", ["id"], sqlite_where=text("ejection = 1"))
