"""The metrics of the three papers, each with a 95% interval.

Examples of one group or capture count for less, the more alike their outcomes are.
"""

from collections.abc import Callable

import numpy as np
from pydantic import BaseModel
from scipy.special import betaincinv

from beltsort.arrays import Doubles, Floats, Ints, Mask
from beltsort_training.evaluation.trial import Trial
from beltsort_training.splits import effective_count

METRICS = (
    *("balanced_accuracy", "accuracy", "macro_f1", "macro_precision"),
    *("weighted_precision", "weighted_recall", "macro_auc", "macro_average_precision"),
    *("sensitivity", "specificity", "f1", "auc"),
)
"""The last four are of the decision, with a kernel that should be rejected as the positive."""

_TAIL = 0.025
_DRAWS = 2000


class Estimate(BaseModel):
    value: float
    low: float
    high: float

    @classmethod
    def between(cls, value: float, low: float, high: float) -> Estimate:
        ends = min(low, value), max(high, value)
        return cls(value=round(value, 6), low=round(ends[0], 6), high=round(ends[1], 6))

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


def share_of(hits: Mask, units: Ints) -> Estimate:
    return _binomial(float(hits.mean()), effective_count(hits, units))


def measure(trial: Trial) -> dict[str, Estimate]:
    """Those of `METRICS` that the tested examples allow."""
    found = _of_labels(trial) | _of_decisions(trial)
    return {name: found[name] for name in METRICS if name in found}


def auc(positive: Mask, scores: Floats) -> float:
    """The chance that a positive scores above a negative, with ties counting half.

    This and `average_precision` spare a teach-in the half second that scikit-learn takes to load.
    """
    negatives = np.sort(scores[~positive])
    beaten = [np.searchsorted(negatives, scores[positive], side) for side in ("left", "right")]
    return float(np.mean(beaten) / len(negatives))


def average_precision(positive: Mask, scores: Floats) -> float:
    """The mean, over the positives, of the precision at each one's own score."""
    own = np.sort(-scores[positive])
    hits, called = (np.searchsorted(among, own, "right") for among in (own, np.sort(-scores)))
    return float(np.mean(hits / called))


def _of_labels(trial: Trial) -> dict[str, Estimate]:
    confusion = trial.confusion()
    tested = np.flatnonzero(confusion.sum(axis=1))
    if len(tested) < 2:
        return {}
    members = [trial.labels == trial.classes[target] for target in tested]
    right, known = trial.labels == trial.guesses, np.any(members, axis=0)
    worths = [effective_count(right[own], trial.units[own]) for own in members]
    found = _drawn(lambda counts: _from_confusion(counts[..., tested], counts.sum(axis=-1)),
                   confusion[tested], tested, worths)  # fmt: skip
    columns = trial.probabilities[known][:, tested].T
    for name, score in {"macro_auc": auc, "macro_average_precision": average_precision}.items():
        each = map(score, [own[known] for own in members], columns, strict=True)
        found[name] = _binomial(float(np.mean(list(each))), min(worths))
    return found


def _of_decisions(trial: Trial) -> dict[str, Estimate]:
    right, bad = trial.rejected == trial.bad, trial.bad
    sides = {"specificity": ~bad, "sensitivity": bad}
    found = {
        name: share_of(right[own], trial.units[own]) for name, own in sides.items() if own.any()
    }
    if len(found) == len(sides):
        worths = [effective_count(right[own], trial.units[own]) for own in sides.values()]
        confusion = np.array([np.bincount(trial.rejected[own], None, 2) for own in sides.values()])
        found |= _drawn(_f1_of_rejects, confusion, np.arange(2), worths)
        # An area under the curve varies no more than a share of the smaller side would.
        found["auc"] = _binomial(auc(bad, trial.scores), min(worths))
    return found


def _from_confusion(counts: Doubles, totals: Doubles) -> dict[str, Doubles]:
    """`counts` are (..., true, given) and `totals` (..., true), over the tested classes."""
    right = np.diagonal(counts, axis1=-2, axis2=-1)
    given, shares = counts.sum(axis=-2), totals / totals.sum(axis=-1, keepdims=True)
    recall, precision = right / totals, right / np.maximum(given, 1e-12)
    accuracy = (shares * recall).sum(axis=-1)
    return {
        "balanced_accuracy": recall.mean(axis=-1),
        "accuracy": accuracy,
        "macro_f1": (2 * right / (totals + given)).mean(axis=-1),
        "macro_precision": precision.mean(axis=-1),
        "weighted_precision": (shares * precision).sum(axis=-1),
        "weighted_recall": accuracy,
    }


def _f1_of_rejects(counts: Doubles) -> dict[str, Doubles]:
    caught, wrong = counts[..., 1, 1], counts[..., 0, 1] + counts[..., 1, 0]
    return {"f1": 2 * caught / (2 * caught + wrong)}


def _drawn(
    metrics: Callable[[Doubles], dict[str, Doubles]],
    confusion: Ints,
    right_columns: Ints,
    worths: list[float],
) -> dict[str, Estimate]:
    """Intervals from Jeffreys's posterior for each row, so that no errors is not no doubt."""
    rng, totals = np.random.default_rng(0), confusion.sum(axis=1, keepdims=True)
    prior = np.full(confusion.shape, 0.5 / (confusion.shape[1] - 1))
    prior[np.arange(len(prior)), right_columns] = 0.5
    posterior = prior + confusion / totals * np.array(worths)[:, None]
    draws = metrics(np.stack([rng.dirichlet(row, _DRAWS) for row in posterior], axis=1) * totals)
    return {
        name: Estimate.between(float(value), *np.quantile(draws[name], [_TAIL, 1 - _TAIL]))
        for name, value in metrics(confusion.astype(float)).items()
    }


def _binomial(share: float, count: float) -> Estimate:
    """Clopper and Pearson's interval."""
    hits, misses = share * count, (1 - share) * count
    low = betaincinv(hits, misses + 1, _TAIL) if hits > 0 else 0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses > 0 else 1
    return Estimate.between(share, low, high)
