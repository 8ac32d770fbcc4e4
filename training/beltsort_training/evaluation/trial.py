"""What a model made of examples that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beltsort.arrays import Floats, Ints, Mask
from beltsort.model.card import Card
from beltsort.pipeline.decide import Ruling, decide
from beltsort.verdict import Decision, Reason
from beltsort_training.data.dataset import Example


@dataclass(frozen=True, kw_only=True)
class Trial:
    """Arrays are (examples,) unless they say otherwise."""

    examples: Sequence[Example]
    units: Ints
    classes: tuple[str, ...]
    """The model's. An example may have another label, and should then be rejected."""
    accept: tuple[str, ...]
    probabilities: Floats
    """(examples, classes)"""
    rejected: Mask
    foreign: Mask

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([example.label for example in self.examples], str)

    @property
    def guesses(self) -> np.ndarray:
        return np.asarray(np.array(self.classes)[self.probabilities.argmax(axis=1)])

    @property
    def bad(self) -> Mask:
        return ~np.isin(self.labels, self.accept)

    @property
    def scores(self) -> Floats:
        return reject_scores(self.probabilities, self.classes, self.accept)

    def confusion(self) -> Ints:
        """(classes, classes): counts by true label, then by the label that was given."""
        classes = np.array(self.classes)[:, None]
        return np.asarray((self.labels == classes).astype(int) @ (self.guesses == classes).T)


def reject_scores(
    probabilities: np.ndarray, classes: Sequence[str], accept: Sequence[str]
) -> Floats:
    """(examples,): the probability of a rejected class."""
    return np.asarray(probabilities[:, ~np.isin(classes, accept)].sum(axis=1).clip(max=1))


def judged(
    examples: Sequence[Example],
    units: Ints,
    probabilities: Floats,
    novelty: Floats,
    cards: Sequence[Card],
) -> Trial:
    """By the line's own decision, with each example under the thresholds of its own card."""
    rulings: list[Ruling] = list(map(decide, probabilities, novelty.tolist(), cards, strict=True))
    return Trial(
        examples=examples,
        units=units,
        classes=cards[0].classes,
        accept=cards[0].accept,
        probabilities=probabilities,
        rejected=np.array([ruling.decision is Decision.REJECT for ruling in rulings]),
        foreign=np.array([ruling.reason is Reason.FOREIGN for ruling in rulings]),
    )
