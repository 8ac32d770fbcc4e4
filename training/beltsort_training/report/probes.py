"""Asks a fitted model what it looks at. Only its outputs are read, so any method will do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from beltsort.arrays import Doubles, Floats, Ints
from beltsort.model.card import Card
from beltsort_training.classifier import Labeller
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.evaluation.trial import reject_scores
from beltsort_training.methods.heads import fit_discriminant
from beltsort_training.methods.method import Rows
from beltsort_training.methods.patch_lda import MeanAndOddestSpot
from beltsort_training.preprocessing import mean_spectra

_WINDOWS = 24
_REST_OF_KERNEL = 0.9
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
    """(lines, samples): each bin's score, and NaN outside the kernel.

    A bin is judged alone; or, by a model that reads spots, as the one spot on its kernel.
    """
    rest = _REST_OF_KERNEL if isinstance(labeller.encoder, MeanAndOddestSpot) else 0
    mask = np.array([[1 - rest], [rest]], np.float32)
    pairs = [np.array([[own], [example.mean_spectrum]], np.float32) for own in example.spectra]
    bins = [Example(pair * (mask > 0)[..., None], mask, "") for pair in pairs]
    return _spread(example, _scores(labeller, card, bins))


def embedding_view(embeddings: Doubles, data: Dataset) -> Doubles:
    """(examples, 2): along the directions that best part the classes.

    Two classes have only one, so the other is the first principal component.
    """
    rows = Rows(embeddings, data.targets, data.units)
    scores = fit_discriminant(rows).scores(embeddings)
    parting = _components(scores - scores.mean(axis=1, keepdims=True), rows)
    columns = [*parting.T[: rows.classes - 1], _components(embeddings, rows)[:, 0]]
    return np.column_stack([column / (column.std() or 1) for column in columns[:2]])


def _components(features: Doubles, rows: Rows) -> Doubles:
    centred = features - rows.weights @ features
    weighted = centred * np.sqrt(rows.weights)[:, None]
    return np.asarray(centred @ np.linalg.svd(weighted, full_matrices=False).Vh.T)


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
