"""Splits examples for testing, so that no object and no group lies on both sides.

A unit is a set of examples that must stay together. `targets` and `units` are (examples,).
"""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from beltsort.arrays import Ints

type Split = tuple[Ints, Ints]
"""Indices to train on, and to test."""

_LARGEST_CAPTURE = 2 / 3
"""A class with more than this share in one capture has too few captures to be split by them."""


def units_of(targets: Ints, groups: Ints, captures: Sequence[str | None]) -> Ints:
    """A group always binds its examples. So does a capture, in classes that have enough."""
    by_capture = linked(groups.tolist(), captures)
    largest = _shares(targets, by_capture).max(axis=0)[targets]
    binding = [
        capture if share <= _LARGEST_CAPTURE else None
        for capture, share in zip(captures, largest, strict=True)
    ]
    return linked(groups.tolist(), binding)


def folds(targets: Ints, units: Ints, count: int, seed: int) -> list[Split]:
    """Up to `count` splits. No example is tested twice.

    Every class is in every training part, so a class that is one unit is never tested.
    """
    shares = _shares(targets, units)
    held = np.zeros((count, shares.shape[1]))
    fold_of = np.full(len(shares), -1)
    shuffled = np.random.default_rng(seed).permutation(np.unique(units))
    # Largest first, each unit goes to the fold that has least of its classes so far.
    for unit in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        fold = np.argmin(held @ shares[unit])
        if _leaves_some(held[fold] + shares[unit]):
            held[fold] += shares[unit]
            fold_of[unit] = fold
    return [_split(fold_of[units] == fold) for fold in range(count) if fold in fold_of]


def hold_out(targets: Ints, units: Ints, share: float, rng: np.random.Generator) -> Split:
    """One random split that tests about this share of each class."""
    shares = _shares(targets, units)
    held, tested = np.zeros(shares.shape[1]), np.zeros(len(shares), bool)
    for unit in rng.permutation(np.unique(units)):
        after, own = held + shares[unit], shares[unit] > 0
        nearer = np.square(after - share).sum() < np.square(held - share).sum()
        if (nearer or not held[own].all()) and _leaves_some(after):
            held, tested[unit] = after, True
    return _split(tested[units])


def effective_count(values: ArrayLike, units: Ints) -> float:
    """How many independent examples these are worth: fewer, the more alike a unit's are.

    This is Kish's design effect, with the correlation within units from an analysis of variance.
    """
    numbers = np.asarray(values, float)
    _, _, unit_of, sizes = np.unique_all(units)
    count, unit_count = len(numbers), len(sizes)
    if unit_count in (1, count) or np.ptp(numbers) == 0:
        return count
    means = np.bincount(unit_of, numbers) / sizes
    between = sizes @ np.square(means - numbers.mean()) / (unit_count - 1)
    within = np.square(numbers - means[unit_of]).sum() / (count - unit_count)
    met_size = sizes @ sizes / count
    usual_size = (count - met_size) / (unit_count - 1)
    correlation = max((between - within) / (between + (usual_size - 1) * within), 0)
    return float(count / (1 + (met_size - 1) * correlation))


def linked(*columns: Sequence[Hashable | None]) -> Ints:
    """Equal for examples that share a name in any column, directly or through others."""
    count = len(columns[0])
    first: dict[tuple[int, Hashable], int] = {}
    links = [
        (index, index if name is None else first.setdefault((number, name), index))
        for number, column in enumerate(columns)
        for index, name in enumerate(column)
    ]
    graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _shares(targets: Ints, units: Ints) -> np.ndarray:
    """(units, classes): the share of each class that lies in each unit."""
    members = np.zeros((units.max() + 1, targets.max() + 1))
    np.add.at(members, (units, targets), 1)
    return np.asarray(members / members.sum(axis=0).clip(1))


def _leaves_some(held: np.ndarray) -> bool:
    return bool((held < 1 - 1e-9).all())


def _split(tested: np.ndarray) -> Split:
    return np.flatnonzero(~tested), np.flatnonzero(tested)
