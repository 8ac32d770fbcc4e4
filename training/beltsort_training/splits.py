"""Splits examples for testing, so that no object and no group lies on both sides."""

from collections import defaultdict

import numpy as np

from beltsort.arrays import Ints
from beltsort_training.data.dataset import Dataset


def classes_in_one_group(data: Dataset) -> list[str]:
    """These can be tested only by splitting their group, which flatters a model."""
    groups = defaultdict(set)
    for example in data.examples:
        groups[example.label].add(example.group)
    return [
        label for label in data.classes if len(groups[label]) == 1 and None not in groups[label]
    ]


def units(data: Dataset) -> Ints:
    """(examples,): equal for examples that must stay together."""
    alone = classes_in_one_group(data)
    numbers: dict[str | int, int] = {}
    keys = [
        index if example.group is None or example.label in alone else example.group
        for index, example in enumerate(data.examples)
    ]
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def folds(data: Dataset, count: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Up to `count` pairs of indices, to train on and to test. No example is tested twice.

    Every class is in every training part, so a class of one example is never tested.
    """
    targets, unit_of = data.targets, units(data)
    members = np.zeros((unit_of.max() + 1, len(data.classes)))
    np.add.at(members, (unit_of, targets), 1)
    shares = members / members.sum(axis=0)
    held = np.zeros((count, shares.shape[1]))
    fold_of = np.full(len(shares), -1)
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    # Largest first, each unit goes to the fold that has least of its classes so far.
    for unit in sorted(shuffled, key=lambda unit: -shares[unit].max()):
        fold = np.argmin(held @ shares[unit])
        if (held[fold] + shares[unit] < 1 - 1e-9).all():
            held[fold] += shares[unit]
            fold_of[unit] = fold
    tested = [fold_of[unit_of] == fold for fold in range(count)]
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested if test.any()]
