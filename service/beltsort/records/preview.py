"""What another threshold would have decided, from the stored scores."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from beltsort.records.tables import names, verdicts
from beltsort.verdict import Decision, Reason


@dataclass(frozen=True, slots=True, kw_only=True)
class Preview:
    model: str
    threshold: float
    kernels: int
    """Those that the score decided. No threshold sways the others."""
    rejected: int
    would_reject: int
    newly_rejected: int
    newly_accepted: int


def preview(connection: Connection, model: str, threshold: float, kernels: int) -> Preview:
    stored = verdicts.c
    at_any_threshold = select(names.c.id).where(names.c.name.startswith(model, autoescape=True))
    newest = select(func.max(stored.id)).correlate(None).scalar_subquery()
    rejected, would = stored.decision == Decision.REJECT, stored.score >= threshold
    counts = select(
        func.count().label("kernels"),
        func.count().filter(rejected).label("rejected"),
        func.count().filter(would).label("would_reject"),
        func.count().filter(would, ~rejected).label("newly_rejected"),
        func.count().filter(~would, rejected).label("newly_accepted"),
    ).where(
        stored.id > newest - kernels,
        stored.model.in_(at_any_threshold),
        stored.reason == Reason.MODEL,
    )
    return Preview(model=model, threshold=threshold, **connection.execute(counts).mappings().one())
