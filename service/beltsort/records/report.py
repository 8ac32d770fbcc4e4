"""A lot's report: what was inspected, by what, what got past, and who changed what."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, or_, select

from beltsort.records import lots, tables
from beltsort.records.event import GAPS, Event
from beltsort.records.lots import Challenge, Lot
from beltsort.records.reader import EVENTS
from beltsort.verdict import Decision, Ejection

MOST_LISTED = 500
"""Of each list of events. The counts are always whole."""

_events, _tallies = tables.events.c, tables.tallies.c


@dataclass(frozen=True, slots=True)
class Unseen:
    stretches: int
    lines: int
    """A stretch in which the camera sent nothing has a span, but no lines."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    line: str
    made: datetime
    lot: Lot
    simulated: bool
    """Whether a model that knows only simulated kernels judged any of it."""
    rejected_by_reason: dict[str, int]
    accepted_by_class: dict[str, int]
    rejected_by_class: dict[str, int]
    ejections: dict[str, int]
    """Of the rejects. `none` got no air: the line had no valves, or was not in `sort`."""
    unseen_blown_off: Unseen
    unseen_not_blown_off: Unseen
    software: list[str]
    models: dict[str, int]
    references: dict[str, int]
    challenges: list[Challenge]
    event_counts: dict[str, int]
    holds: list[Event]
    gaps: list[Event]
    unseen: list[Event]
    alarms: list[Event]
    changes: list[Event]


def report(connection: Connection, lot: Lot, line: str) -> Report:
    tallies, challenges = _tallies_of(connection, lot), lots.challenges(connection, lot.id)
    accepts = [row for row in tallies if row.decision == Decision.ACCEPT]
    rejects = [row for row in tallies if row.decision == Decision.REJECT]
    own = _events.lot.in_([lot.id, *(challenge.id for challenge in challenges)])
    kinds = select(_events.kind, func.count()).where(own).group_by(_events.kind)
    return Report(
        line=line,
        made=datetime.now(UTC),
        lot=lot,
        simulated=any(model.startswith("simulated-") for model in _by("model", tallies)),
        rejected_by_reason=_by("reason", rejects),
        accepted_by_class=_by("label", accepts),
        rejected_by_class=_by("label", rejects),
        ejections=dict.fromkeys(Ejection, 0) | _by("ejection", rejects),
        unseen_blown_off=_unseen(connection, own & _events.blown_off.is_(True)),
        unseen_not_blown_off=_unseen(connection, own & _events.blown_off.is_not(True)),
        software=_software(connection, lot, own),
        models=_by("model", tallies),
        references=_by("calibration", tallies),
        challenges=challenges,
        event_counts=dict(connection.execute(kinds).all()),
        holds=_listed(connection, own & _events.kind.in_(("hold", "release"))),
        gaps=_listed(connection, _events.kind.in_(GAPS) & or_(own, _overlaps(lot))),
        unseen=_listed(connection, own & (_events.kind == "unseen")),
        alarms=_listed(connection, own & _events.kind.in_(("alarm", "restart"))),
        changes=_listed(connection, own & _events.person.is_not(None)),
    )


def _tallies_of(connection: Connection, lot: Lot) -> Sequence[Row[Any]]:
    names = (
        select(tables.names.c.name).where(tables.names.c.id == _tallies[field]).label(field)
        for field in ("label", "model", "calibration")
    )
    query = select(_tallies.decision, _tallies.reason, _tallies.ejection, _tallies.kernels, *names)
    return connection.execute(query.where(_tallies.lot == lot.id, _tallies.kernels > 0)).all()


def _by(field: str, tallies: Sequence[Row[Any]]) -> dict[str, int]:
    """Most first. Where no model ran there is no class."""
    counts = Counter[str]()
    for row in tallies:
        counts[getattr(row, field) or "(none)"] += row.kernels
    return dict(counts.most_common())


def _unseen(connection: Connection, which: ColumnElement[bool]) -> Unseen:
    lines = func.coalesce(func.sum(_events.last_line - _events.first_line + 1), 0)
    query = select(func.count(), lines).where(which, _events.kind == "unseen")
    return Unseen(*connection.execute(query).one())


def _software(connection: Connection, lot: Lot, own: ColumnElement[bool]) -> list[str]:
    """What was running when the lot was opened, and what was started in it."""
    starts = select(_events.new).where(_events.kind == "start")
    before = starts.where(_events.time < lot.opened).order_by(_events.id.desc()).limit(1)
    return list(
        dict.fromkeys([*connection.scalars(before), *connection.scalars(starts.where(own))])
    )


def _overlaps(lot: Lot) -> ColumnElement[bool]:
    return (_events.time >= lot.opened) & (_events.since < (lot.closed or datetime.now(UTC)))


def _listed(connection: Connection, which: ColumnElement[bool]) -> list[Event]:
    rows = connection.execute(EVENTS.where(which).limit(MOST_LISTED)).mappings()
    return [Event(**row) for row in rows]
