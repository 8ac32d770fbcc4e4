"""Ranks methods on the same splits, as the examples of the rejected classes are made fewer.

A kernel counts as rejected by its likeliest class. No threshold or novelty has a say.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

from beltsort.arrays import Doubles, Ints
from beltsort.errors import TrainingError
from beltsort.model.card import Sampling
from beltsort_training.classifier import fit_labeller
from beltsort_training.data.dataset import Dataset
from beltsort_training.evaluation.metrics import METRICS, measure
from beltsort_training.evaluation.trial import Trial
from beltsort_training.methods import method_named
from beltsort_training.progress import Track, silently
from beltsort_training.splits import hold_out

TEST_SHARE = 0.3
ALL = None
"""The minority size at which no example is left out."""
COLUMNS = (
    *("minority", "method", "behind", "paired_se"),
    *(name + end for name in METRICS for end in ("", "_ci")),
)
_ONE_FIT = threading.Lock()
"""PyTorch's seed and the BLAS limit belong to the process, and a Dask worker may have threads."""


@dataclass(frozen=True, kw_only=True)
class Contest:
    entrants: Mapping[str, Dataset]
    """Each method, as `method_named` takes it, with the same kernels sampled in its own way."""
    accept: tuple[str, ...]
    minorities: Sequence[int | None] = (ALL,)
    """How many examples of each rejected class to train on."""
    splits: int = 10
    seed: int = 0
    shuffled: bool = False
    """Whether to shuffle the labels among the units first, which should score at chance."""


def entered(names: Sequence[str], read: Callable[[Sampling], Dataset]) -> dict[str, Dataset]:
    """Each method's data, as `train` would read it. Every task is sent a copy, so pixels are left
    behind where they would not be read."""
    methods = {name: method_named(name) for name in names}
    whole = cache(lambda bin_px: read(Sampling(bin_px=bin_px)))
    pixelless = cache(lambda bin_px: whole(bin_px).without_pixels())
    return {
        name: (whole if method.reads_pixels else pixelless)(method.sampling.bin_px)
        for name, method in methods.items()
    }


def possible_sizes(
    data: Dataset, accept: Sequence[str], sizes: Sequence[int | None]
) -> list[int | None]:
    """A size that the largest rejected class cannot fill is `ALL`, and is tried once."""
    most = np.bincount(data.targets)[~np.isin(data.classes, accept)].max() * (1 - TEST_SHARE)
    return list(dict.fromkeys(size if size and size <= most else ALL for size in sizes))


def compare(contest: Contest, track: Track = silently) -> Doubles:
    """(minorities, methods, splits, `METRICS`). The loop runs on joblib's current back end."""
    tasks = [(size, split) for size in contest.minorities for split in range(contest.splits)]
    done = Parallel(return_as="generator")(delayed(_run_split)(contest, *task) for task in tasks)
    results = [result for _, result in zip(track(tasks, "Comparing"), done, strict=True)]
    shape = len(contest.minorities), contest.splits, len(contest.entrants), len(METRICS)
    return np.reshape(results, shape).swapaxes(1, 2)


def ranking(contest: Contest, results: Doubles) -> Iterator[dict[str, Any]]:
    """Rows of `COLUMNS` in per cent, best first: for each minority size, then for their mean.

    `behind` is the gap to the best balanced accuracy. An `_ci` is half a 95% interval, widened as
    Nadeau and Bengio do for splits that share their examples.
    """
    sizes: list[int | str] = [size or "all" for size in contest.minorities]
    if len(sizes) > 1:
        sizes, results = [*sizes, "mean"], np.concatenate([results, results.mean(0)[None]])
    methods = list(contest.entrants)
    widening = np.sqrt(1 / contest.splits + TEST_SHARE / (1 - TEST_SHARE))
    reach = stats.t.isf(0.025, contest.splits - 1) * widening
    for size, by_method in zip(sizes, 100 * results, strict=True):
        order = np.argsort(-by_method[..., 0].mean(axis=1), kind="stable")
        for method in order:
            own = by_method[method]
            gaps = by_method[order[0], :, 0] - own[:, 0]
            pairs = np.column_stack([own.mean(axis=0), reach * own.std(axis=0, ddof=1)])
            numbers = [gaps.mean(), stats.sem(gaps), *pairs.flat]
            cells = [None if np.isnan(number) else round(float(number), 2) for number in numbers]
            yield dict(zip(COLUMNS, [size, methods[method], *cells], strict=True))


def _run_split(contest: Contest, size: int | None, split: int) -> Doubles:
    """(methods, `METRICS`)"""
    found = [measure(_trial(contest, method, size, split)) for method in contest.entrants]
    return np.array([[own[m].value if m in own else np.nan for m in METRICS] for own in found])


def _trial(contest: Contest, method: str, size: int | None, split: int) -> Trial:
    """A split is the same for every method and at every size, and a size holds the smaller."""
    data, rng = contest.entrants[method], np.random.default_rng([contest.seed, split])
    data = _shuffled(data, rng) if contest.shuffled else data
    train, test = hold_out(data.targets, data.units, TEST_SHARE, rng)
    tested = data.subset(test)
    if len(tested.classes) < 2:
        raise TrainingError(
            f"{data.source} has fewer than two classes that can be split for testing: each needs "
            "at least two objects, and from two groups if it has groups"
        )
    fitted = data.subset(_thinned(data, rng.permutation(train), contest.accept, size))
    with _ONE_FIT:
        labeller = fit_labeller(method_named(method), fitted, contest.seed)
    probabilities = labeller.probabilities(tested.examples).astype(np.float32)
    return Trial(
        examples=tested.examples,
        units=data.units[test],
        classes=data.classes,
        accept=contest.accept,
        probabilities=probabilities,
        rejected=~np.isin(data.classes, contest.accept)[probabilities.argmax(axis=1)],
        foreign=np.zeros(len(test), bool),
    )


def _thinned(data: Dataset, train: Ints, accept: Sequence[str], size: int | None) -> Ints:
    kept = [
        train[data.targets[train] == target][: ALL if label in accept else size]
        for target, label in enumerate(data.classes)
    ]
    return np.sort(np.concatenate(kept))


def _shuffled(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Labels are dealt out again among the runs of examples that share a unit and a label."""
    runs, run_of = np.unique_inverse(data.units * len(data.classes) + data.targets)
    targets = rng.permutation(runs % len(data.classes))[run_of]
    examples = [
        replace(example, label=data.classes[target])
        for example, target in zip(data.examples, targets, strict=True)
    ]
    return replace(data, examples=examples)
