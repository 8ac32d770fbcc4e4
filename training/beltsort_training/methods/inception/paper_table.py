"""The paper's table 1, on other data: its networks, narrow, against classical methods."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from beltsort.arrays import Doubles, Mask
from beltsort.errors import TrainingError
from beltsort_training.data.dataset import Dataset
from beltsort_training.methods.heads import fit_softmax
from beltsort_training.methods.inception.encoder import Trainer
from beltsort_training.methods.inception.recipe import Recipe
from beltsort_training.methods.inception.selection import select_bands
from beltsort_training.methods.inception.sizes import SIZES, SizeName
from beltsort_training.methods.inception_resnet import COMPONENTS
from beltsort_training.methods.method import Rows
from beltsort_training.methods.on_means import HEADS
from beltsort_training.preprocessing import mean_spectra
from beltsort_training.progress import Track, silently
from beltsort_training.splits import Split, folds

COLUMNS: tuple[str, ...] = ("bands", "method", "accuracy", "f1", "auc")
_NARROW = SIZES["compact"]
"""Every network is given this one's width and image."""
_CLASSICAL = ("svm", "tree", "random-forest", "qda")
_NETWORKS: tuple[SizeName, ...] = ("plain-resnet", "plain-inception", "deep", "lightweight")
_BAND_COUNTS = (4, 6, 8, None)
_FOLDS = 5


def table(
    data: Dataset, accept: Collection[str], epochs: int, seed: int, track: Track
) -> list[dict[str, Any]]:
    """Rows of `COLUMNS`, in per cent. As in the paper, one split holds out a fifth."""
    accepted = [data.classes.index(label) for label in accept]
    everything = np.arange(len(data.examples))
    splits = folds(data.targets, data.units, _FOLDS, seed)
    train, test = splits[0] if splits else (everything, everything[:0])
    bad = ~np.isin(data.targets[test], accepted)
    if bad.all() or not bad.any():
        raise TrainingError(
            f"{data.source} has too few examples to hold out good and bad ones: add more"
        )
    rows = []
    for count in track(_BAND_COUNTS, "Training on 4, 6 and 8 bands, and on components"):
        for name, probabilities in _column(data, (train, test), count, Recipe(epochs=epochs), seed):
            scores = _scores(bad, np.delete(probabilities, accepted, axis=1).sum(axis=1))
            rows.append(dict(zip(COLUMNS, (count or "pca", name, *scores), strict=True)))
    return rows


def _column(
    data: Dataset, split: Split, count: int | None, recipe: Recipe, seed: int
) -> Iterator[tuple[str, Doubles]]:
    """Each method's probabilities for the held-out examples, on `count` bands or components."""
    train, test = split
    if count:
        data = data.cropped(select_bands(count, data.subset(train), seed, silently))
    means = mean_spectra(data.examples)
    if not count:
        pca = PCA(min(COMPONENTS, *means[train].shape), random_state=seed)
        means = pca.fit(means[train]).transform(means)
    rows = Rows(means, data.targets, data.units)
    for name in _CLASSICAL:
        yield name, HEADS[name](rows.subset(train)).probabilities(means[test])
    for name in _NETWORKS:
        design = replace(_NARROW, plan=SIZES[name].plan)
        trainer = Trainer(design, None if count else COMPONENTS, recipe)
        embeddings = trainer(data.subset(train), seed, silently).embed(data.examples)
        head = fit_softmax(replace(rows, embeddings=embeddings).subset(train))
        yield name, head.probabilities(embeddings[test])


def _scores(bad: Mask, scores: Doubles) -> list[float]:
    rejected = scores >= 0.5
    shares = accuracy_score(bad, rejected), f1_score(bad, rejected), roc_auc_score(bad, scores)
    return [round(100 * float(share), 2) for share in shares]
