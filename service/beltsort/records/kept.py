"""The verdicts whose pixels are stored."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from beltsort.records.paging import paged
from beltsort.records.reader import VERDICTS, lot_named
from beltsort.records.tables import evidence, names, verdicts
from beltsort.verdict import FIELDS, Decision, Reason, Verdict


@dataclass(frozen=True, slots=True)
class Kept:
    verdict: Verdict
    taught: str | None
    """The class that a person says it has."""


def kept(
    connection: Connection,
    limit: int,
    after: int = 0,
    *,
    decision: Decision | None = None,
    reason: Reason | None = None,
    label: str | None = None,
    lot: str | None = None,
    taught: str | None = None,
    labelled: bool | None = None,
    newest_first: bool = False,
) -> list[Kept]:
    """Those that come after the id `after` in that order; from the start if it is 0."""
    id, its = evidence.c.verdict, select(verdicts.c.id).where(verdicts.c.id == evidence.c.verdict)
    # Chosen from the few with evidence, or SQLite would walk an index of all the verdicts.
    chosen = paged(select(id, evidence.c.taught), id, after, limit, newest_first)
    if decision is not None:
        chosen = chosen.where(its.where(verdicts.c.decision == decision).exists())
    if reason is not None:
        chosen = chosen.where(its.where(verdicts.c.reason == reason).exists())
    if label is not None:
        named = select(names.c.id).where(names.c.name == label).scalar_subquery()
        chosen = chosen.where(its.where(verdicts.c.label == named).exists())
    if labelled is not None:
        chosen = chosen.where(evidence.c.taught.is_not(None) == labelled)
    if lot is not None:
        chosen = chosen.where(its.where(verdicts.c.lot == lot_named(lot)).exists())
    if taught is not None:
        chosen = chosen.where(evidence.c.taught == taught)
    page = chosen.subquery()
    query = VERDICTS.add_columns(page.c.taught).where(verdicts.c.id == page.c.verdict)
    rows = connection.execute(query).mappings().all()
    found = [Kept(Verdict(**{name: row[name] for name in FIELDS}), row["taught"]) for row in rows]
    return found[::-1] if newest_first else found
