"""What fits made of the examples that they never saw, and the threshold that follows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beltsort.arrays import Floats, Ints
from beltsort.errors import TrainingError
from beltsort.model.card import Card, Thresholds
from beltsort.model.session import Outputs
from beltsort_training.data.dataset import Dataset
from beltsort_training.evaluation import threshold
from beltsort_training.evaluation.trial import Trial, judged, reject_scores
from beltsort_training.splits import folds

FOLDS = 5


class ThresholdRule(NamedTuple):
    max_miss_rate: float | None
    highest: float


@dataclass(frozen=True, slots=True)
class HeldOut:
    """Each tested example's outputs, from a fit that never saw its unit."""

    data: Dataset
    """The tested examples."""
    units: Ints
    probabilities: Floats
    novelty: Floats

    @classmethod
    def gather(cls, data: Dataset, tests: list[Ints], outputs: list[Outputs]) -> HeldOut:
        tested = np.concatenate(tests)
        probabilities = np.concatenate([each.probabilities for each in outputs])
        novelty = np.concatenate([each.novelty for each in outputs])
        return cls(data.subset(tested), data.units[tested], probabilities, novelty)

    def with_threshold(self, card: Card, rule: ThresholdRule) -> Card:
        if rule.max_miss_rate:
            scores, bad, groups = self._columns(card)
            count = threshold.independent_examples(scores[bad], groups[bad])
            counted = f"held-out examples to reject that are worth {count} independent ones"
            require_enough(self.data, count, counted, rule.max_miss_rate)
        return self._fitted_to(np.arange(len(self.units)), card, rule)

    def trial(self, card: Card, rule: ThresholdRule) -> Trial:
        """Each example is judged by a threshold that was chosen without it."""
        cards = [card] * len(self.units)
        for others, own in folds(self.data.targets, self.units, FOLDS, seed=0):
            unbiased = self._fitted_to(others, card, rule)
            for index in own:
                cards[index] = unbiased
        return judged(self.data.examples, self.units, self.probabilities, self.novelty, cards)

    def _fitted_to(self, indices: Ints, card: Card, rule: ThresholdRule) -> Card:
        scores, bad, groups = (column[indices] for column in self._columns(card))
        if rule.max_miss_rate:
            reject = threshold.bounding_threshold(scores[bad], groups[bad], rule.max_miss_rate)
        else:
            reject = threshold.balanced_threshold(scores, bad)
        thresholds = Thresholds(reject=min(reject, rule.highest), novelty=card.thresholds.novelty)
        return card.model_copy(update={"thresholds": thresholds})

    def _columns(self, card: Card) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each example's score, whether it should be rejected, and its group's number."""
        return (
            reject_scores(self.probabilities, card.classes, card.accept),
            np.array([example.label not in card.accept for example in self.data.examples]),
            self.data.groups,
        )


def require_enough(data: Dataset, count: int, counted: str, max_miss_rate: float) -> None:
    if count < (needed := threshold.examples_needed(max_miss_rate)):
        raise TrainingError(
            f"{data.source} has {counted}, but showing a miss rate of at most "
            f"{100 * max_miss_rate:g}% at 95% confidence needs {needed}: add examples, from more "
            "groups if they are grouped, or raise --max-miss-rate"
        )
