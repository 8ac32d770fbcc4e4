"""Verdicts, events, lots and names."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, Text, text

revision = "1"
down_revision = None


def upgrade() -> None:
    for table in ("names", "lots"):
        op.create_table(
            table,
            Column("id", Integer, primary_key=True),
            Column("name", Text, nullable=False, unique=True),
        )
    _create_verdicts()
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
        sqlite_autoincrement=True,
    )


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
