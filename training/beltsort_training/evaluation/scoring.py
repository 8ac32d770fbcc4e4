"""A model's scores, as its card keeps them and `evaluate` prints them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from beltsort.arrays import Mask
from beltsort_training.data.dataset import Dataset
from beltsort_training.evaluation.metrics import Estimate, measure, share_of
from beltsort_training.evaluation.trial import Trial

_MOST_LEVELS = 8
_MILLION = 1e6
_TOO_MANY = 0.2
"""Wrong decisions on over this share of a class, or of good product, get a caution."""


class ClassScore(BaseModel):
    """Counts of one class's examples."""

    tested: int
    labelled_right: int
    rejected: int
    foreign: int
    """Those of `rejected` that novelty caught."""


class Level(BaseModel):
    """Examples that should be rejected, with about one measured value."""

    tested: int
    miss_rate: Estimate


class PerMillion(BaseModel):
    prevalence: float
    good_lost: Estimate
    """Of a million kernels fed."""
    bad_left: Estimate
    """In a million kernels accepted."""


class Scores(BaseModel):
    basis: str
    metrics: dict[str, Estimate] = {}
    classes: dict[str, ClassScore] = {}
    confusion: list[list[int]] = []
    """Rows are true labels and columns the labels given, in the order of the card's `classes`."""
    levels: dict[str, Level] = {}
    per_million: PerMillion | None = None
    max_miss_rate: float | None = None
    cautions: list[str] = []


def score(trial: Trial, basis: str, prevalence: float | None) -> Scores:
    metrics = measure(trial)
    labels = sorted({*trial.classes, *trial.labels.tolist()})
    return Scores(
        basis=basis,
        metrics=metrics,
        classes={label: _count(trial, trial.labels == label) for label in labels},
        confusion=trial.confusion().tolist(),
        levels=_levels(trial),
        per_million=_per_million(metrics, prevalence) if prevalence and "auc" in metrics else None,
        cautions=list(_error_cautions(trial)),
    )


def split_by(data: Dataset) -> str:
    """In words, what the splits keep whole."""
    if data.units.max() < data.groups.max():
        return "capture"
    return "group" if data.groups.max() + 1 < len(data.examples) else "object"


def capture_cautions(data: Dataset) -> list[str]:
    """A class from one capture can be told by that capture's lamp, lot and calibration."""
    captures, units = defaultdict(set), defaultdict(set)
    for example, unit in zip(data.examples, data.units, strict=True):
        if example.capture:
            captures[example.label].add(example.capture)
            units[example.label, example.capture].add(unit)
    alone = [label for label in data.classes if len(captures[label]) == 1]
    divided = sorted({label for (label, _), own in units.items() if len(own) > 1} - {*alone})
    causes = {"A single capture holds all of": alone, "Too few captures to split by for": divided}
    return [
        f"{cause}: {', '.join(labels)}. Expect worse on another capture."
        for cause, labels in causes.items()
        if labels
    ]


def _error_cautions(trial: Trial) -> Iterator[str]:
    """Each rejected class by itself, since a rare one hides in the overall rate."""
    for label in np.unique(trial.labels[trial.bad]).tolist():
        if (missed := np.mean(~trial.rejected[trial.labels == label])) > _TOO_MANY:
            yield f"It accepts {missed:.0%} of {label!r}, which it should reject."
    if not trial.bad.all() and (lost := trial.rejected[~trial.bad].mean()) > _TOO_MANY:
        yield f"It loses {lost:.0%} of good product."


def _count(trial: Trial, own: Mask) -> ClassScore:
    return ClassScore(
        tested=int(own.sum()),
        labelled_right=int((trial.labels == trial.guesses)[own].sum()),
        rejected=int(trial.rejected[own].sum()),
        foreign=int(trial.foreign[own].sum()),
    )


def _levels(trial: Trial) -> dict[str, Level]:
    """Each value is a level, as with spiked kernels; if there are many, each quarter of a grade."""
    values = np.array([example.value for example in trial.examples], float)
    graded = trial.bad & ~np.isnan(values)
    distinct = np.unique(values[graded])
    parts = [graded & (values == value) for value in distinct]
    if len(distinct) > _MOST_LEVELS:
        grades = [graded & (trial.labels == label) for label in np.unique(trial.labels[graded])]
        parts = [part for grade in grades for part in _quarters(values, grade)]
    return {
        _span(values[own]): Level(
            tested=int(own.sum()), miss_rate=share_of(~trial.rejected[own], trial.units[own])
        )
        for own in sorted(parts, key=lambda own: values[own].min())
    }


def _quarters(values: np.ndarray, own: Mask) -> list[Mask]:
    starts = np.unique(np.sort(values[own])[np.arange(4) * own.sum() // 4])
    return [own & (low <= values) & (values < high) for low, high in pairwise([*starts, math.inf])]


def _span(values: np.ndarray) -> str:
    ends = [f"{end:g}" if math.isfinite(end) else "<LOD" for end in (values.min(), values.max())]
    return " to ".join(dict.fromkeys(ends))


def _per_million(metrics: dict[str, Estimate], prevalence: float) -> PerMillion:
    caught, passed = metrics["sensitivity"], metrics["specificity"]
    cases = (caught.value, passed.value), (caught.high, passed.high), (caught.low, passed.low)
    bad_through = np.array([prevalence * (1 - case[0]) for case in cases])
    good_through = np.array([(1 - prevalence) * case[1] for case in cases])
    lost = _MILLION * (1 - prevalence - good_through)
    left = _MILLION * bad_through / np.maximum(bad_through + good_through, 1e-12)
    return PerMillion(
        prevalence=prevalence, good_lost=Estimate.between(*lost), bad_left=Estimate.between(*left)
    )
