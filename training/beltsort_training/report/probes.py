"""Asks a fitted model what it looks at. Only its outputs are read, so any method will do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from beltsort.arrays import Floats, Ints
from beltsort.model.card import Card
from beltsort_training.classifier import Labeller
from beltsort_training.data.dataset import Dataset, Doubles, Example
from beltsort_training.evaluation.trial import reject_scores
from beltsort_training.pooling import deviations
from beltsort_training.preprocessing import mean_spectra

_WINDOWS = 24
_CERTAIN = 1e-12


def some_of_each(data: Dataset, count: int) -> Ints:
    """The indices of up to so many examples of each class, evenly spaced."""
    members = [np.flatnonzero(data.targets == target) for target in range(len(data.classes))]
    return np.concatenate([own[:: -(-len(own) // count)] for own in members])


def band_importance(
    labeller: Labeller, card: Card, data: Dataset, examples: Sequence[Example]
) -> list[tuple[float, float, float]]:
    """For each run of the model's bands: its first and last nm, and its share of the importance.

    That is how far the log-odds of a reject move, when every bin has the run swapped for good
    product's at the bin's own brightness.
    """
    good = mean_spectra([each for each in data.examples if each.label in card.accept]).mean(axis=0)
    used = np.arange(len(good))[labeller.bands]
    runs = np.array_split(used, min(_WINDOWS, len(used)))
    before = _log_odds(labeller, card, examples)
    moves = [
        np.abs(
            _log_odds(labeller, card, [_swapped(e, run, good) for e in examples]) - before
        ).mean()
        for run in runs
    ]
    total, nm = sum(moves) or 1, data.wavelengths_nm
    return [(nm[run[0]], nm[run[-1]], move / total) for run, move in zip(runs, moves, strict=True)]


def score_map(labeller: Labeller, card: Card, example: Example) -> Floats:
    """(lines, samples): the score of each bin when it is judged alone, and NaN outside."""
    whole = np.ones((1, 1), np.float32)
    bins = [Example(spectrum[None, None], whole, "") for spectrum in example.spectra]
    return _spread(example, _scores(labeller, card, bins))


def oddness_map(example: Example) -> Floats:
    """(lines, samples): how far each bin's shape is from its kernel's, and NaN outside."""
    each = deviations(example.spectra, example.weights)
    return _spread(example, np.sqrt(np.square(each).mean(axis=1) * example.mask[example.mask > 0]))


def embedding_view(embeddings: Doubles, data: Dataset) -> Doubles:
    """(examples, 2): the first two principal components, with each class given equal weight."""
    weights = 1 / np.bincount(data.targets)[data.targets]
    centred = embeddings - np.average(embeddings, axis=0, weights=weights)
    scaled = centred / (centred.std(axis=0) + 1e-9)
    axes = np.linalg.svd(scaled * np.sqrt(weights)[:, None], full_matrices=False).Vh[:2]
    return np.pad(scaled @ axes.T, [(0, 0), (0, 2 - len(axes))])


def _swapped(example: Example, run: Ints, good: Doubles) -> Example:
    cube = example.cube.copy()
    cube[..., run] = (cube @ good / (good @ good + _CERTAIN))[..., None] * good[run]
    return replace(example, cube=cube)


def _scores(labeller: Labeller, card: Card, examples: Sequence[Example]) -> Floats:
    return reject_scores(labeller.probabilities(examples), card.classes, card.accept)


def _log_odds(labeller: Labeller, card: Card, examples: Sequence[Example]) -> Doubles:
    return np.asarray(logit(_scores(labeller, card, examples).clip(_CERTAIN, 1 - _CERTAIN)))


def _spread(example: Example, values: np.ndarray) -> Floats:
    picture = np.full(example.mask.shape, np.nan, np.float32)
    picture[example.mask > 0] = values
    return picture
