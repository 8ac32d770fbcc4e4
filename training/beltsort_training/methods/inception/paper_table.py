"""The paper's table 1, on other data: its networks, narrow, against classical methods."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from beltsort.errors import TrainingError
from beltsort_training.data.dataset import Dataset, Doubles
from beltsort_training.methods.inception.encoder import Trainer, fit_softmax
from beltsort_training.methods.inception.recipe import Recipe
from beltsort_training.methods.inception.selection import select_bands
from beltsort_training.methods.inception.sizes import SIZES, SizeName
from beltsort_training.methods.inception_resnet import COMPONENTS
from beltsort_training.methods.method import Rows
from beltsort_training.methods.on_means import HEADS
from beltsort_training.preprocessing import mean_spectra
from beltsort_training.progress import Track, silently
from beltsort_training.splits import Split, folds

NARROW = SIZES["compact"]
"""Every network is given this one's width and image."""
_CLASSICAL = ("svm", "tree", "random-forest", "qda")
_NETWORKS: tuple[SizeName, ...] = ("plain-resnet", "plain-inception", "deep", "lightweight")
_BAND_COUNTS = (4, 6, 8, None)
_FOLDS = 5


def paper_table(
    data: Dataset, accept: Collection[str], recipe: Recipe, seed: int, track: Track
) -> list[str]:
    """Lines of text. As in the paper, one split holds out a fifth of the kernels."""
    accepted = [data.classes.index(label) for label in accept]
    everything = np.arange(len(data.examples))
    splits = folds(data.targets, data.units, _FOLDS, seed)
    train, test = splits[0] if splits else (everything, everything[:0])
    bad = ~np.isin(data.targets[test], accepted)
    if bad.all() or not bad.any():
        raise TrainingError(
            f"{data.source} has too few examples to hold out good and bad ones: add more"
        )
    cells: dict[str, list[str]] = {name: [] for name in (*_CLASSICAL, *_NETWORKS)}
    for count in track(_BAND_COUNTS, "Training on 4, 6 and 8 bands, and on components"):
        for name, probabilities in _column(data, (train, test), count, recipe, seed):
            cells[name].append(_cell(bad, np.delete(probabilities, accepted, axis=1).sum(axis=1)))
    heads = [f"{count} bands" if count else f"{COMPONENTS} components" for count in _BAND_COUNTS]
    kind = "simulated examples" if data.simulated else "examples"
    return [
        f"Accuracy, F1 and AUC on {len(test)} held-out {kind}, {bad.mean():.0%} of them bad",
        *(
            "  ".join(f"{text:18}" for text in (name, *row)).rstrip()
            for name, row in {"method": heads, **cells}.items()
        ),
    ]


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
        design = replace(NARROW, plan=SIZES[name].plan)
        trainer = Trainer(design, None if count else COMPONENTS, recipe)
        embeddings = trainer(data.subset(train), seed, silently).embed(data.examples)
        head = fit_softmax(replace(rows, embeddings=embeddings).subset(train))
        yield name, head.probabilities(embeddings[test])


def _cell(bad: np.ndarray, scores: Doubles) -> str:
    rejected = scores >= 0.5
    f1, auc = f1_score(bad, rejected), roc_auc_score(bad, scores)
    return f"{accuracy_score(bad, rejected):6.1%} {f1:.3f} {auc:.3f}"
