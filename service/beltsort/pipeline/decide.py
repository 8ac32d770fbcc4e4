"""The one function that turns a model's outputs into a decision."""

import math
from typing import NamedTuple

from beltsort.arrays import Floats
from beltsort.model.card import Card
from beltsort.verdict import Decision, Reason


class Ruling(NamedTuple):
    decision: Decision
    reason: Reason
    label: str | None = None
    score: float | None = None
    novelty: float | None = None


def decide(probabilities: Floats, novelty: float, card: Card) -> Ruling:
    """Rules on one kernel from its (classes,) probabilities."""
    by_class = dict(zip(card.classes, probabilities.tolist(), strict=True))
    are_shares = min(by_class.values()) >= 0 and abs(sum(by_class.values()) - 1) < 0.01
    if math.isnan(novelty) or not are_shares:
        return Ruling(Decision.REJECT, Reason.ERROR)
    label = max(by_class, key=by_class.__getitem__)
    score = min(1.0, sum(p for name, p in by_class.items() if name not in card.accept))
    shown = round(score, 6), round(novelty, 3) if math.isfinite(novelty) else None
    if card.thresholds.novelty is not None and novelty > card.thresholds.novelty:
        return Ruling(Decision.REJECT, Reason.FOREIGN, label, *shown)
    decision = Decision.REJECT if score >= card.thresholds.reject else Decision.ACCEPT
    return Ruling(decision, Reason.MODEL, label, *shown)
