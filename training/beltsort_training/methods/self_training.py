"""Self-training: a classifier of mean spectra labels pixels, and learns again from the sure ones.

Classes are rebalanced before the first fit, and in what each round adds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
import onnx
from imblearn.over_sampling import SMOTE, RandomOverSampler
from pydantic import Field

from beltsort.arrays import Doubles, Ints
from beltsort_training.data.dataset import ONE_BIN, Dataset, Example
from beltsort_training.methods.heads import Projection, fit_discriminant
from beltsort_training.methods.method import Encoder, Head, Method, Rows
from beltsort_training.methods.on_means import HEADS
from beltsort_training.preprocessing import mean_spectra, savitzky_golay
from beltsort_training.progress import Track

Base = Literal["pls-da", "lda", "random-forest", "adaboost", "xgboost"]
Rebalancing = Literal["random", "mean", "smote", "reverse"]

_WINDOW, _OF_BANDS, _ORDER = 23, 224, 3
_SURE = 0.75
_MOST_ROUNDS = 10
_NEIGHBOURS = 5


@dataclass(frozen=True, slots=True)
class SmoothedMean:
    projection: Projection

    def embed(self, examples: Sequence[Example]) -> Doubles:
        return self.projection(mean_spectra(examples))

    def graphs(self) -> list[onnx.ModelProto]:
        return [self.projection.graph("mean_spectrum", "embedding")]


def build(
    base: Base = "random-forest",
    rebalance: Rebalancing = "smote",
    unlabelled_ratio: Annotated[int, Field(ge=0, le=64)] = 4,
) -> Method:
    return Method(
        name="self-training",
        fit_encoder=partial(_fit_encoder, base not in ("pls-da", "lda")),
        fit_head=HEADS[base],
        fit_head_on_pixels=partial(_self_train, base, rebalance, unlabelled_ratio),
    )


def _fit_encoder(for_trees: bool, data: Dataset, seed: int, track: Track) -> SmoothedMean:
    """Trees cut along one feature at a time, so they are given the discriminants' directions."""
    bands, spectra = len(data.wavelengths_nm), mean_spectra(data.examples)
    matrix = savitzky_golay(bands, bands * _WINDOW // _OF_BANDS | 1, _ORDER)
    if for_trees:
        matrix = matrix @ fit_discriminant(Rows(spectra @ matrix, data.targets, data.units)).slopes
    return SmoothedMean(Projection(spectra.mean(axis=0), matrix))


def typical_pixels(example: Example, count: int) -> list[Example]:
    """The similarity check: the bins whose cosine with the kernel's mean spectrum is highest."""
    spectra = example.spectra
    cosines = spectra @ example.mean_spectrum / (np.linalg.norm(spectra, axis=1) + 1e-12)
    return [
        replace(example, cube=spectrum[None, None], mask=ONE_BIN)
        for spectrum in spectra[np.argsort(-cosines)[:count]]
    ]


def _self_train(
    base: Base,
    rebalancing: Rebalancing,
    ratio: int,
    encoder: Encoder,
    data: Dataset,
    seed: int,
) -> Head:
    rng = np.random.default_rng(seed)
    rows = Rows(encoder.embed(data.examples), data.targets, data.units)
    counts = np.bincount(rows.targets)
    if rebalancing != "reverse":
        rows = _smote(rows, seed)
    head = HEADS[base](rows)
    # A labelled object of one spectrum has no pixel to offer but that same spectrum.
    sources = [each for each in data.examples if len(each.weights) > 1] + [*data.unlabelled]
    pixels = [pixel for example in sources for pixel in typical_pixels(example, ratio)]
    chosen = rng.permutation(len(pixels))[: ratio * len(data.examples)]
    if not chosen.size:
        return head
    waiting = encoder.embed([pixels[index] for index in chosen])
    for _ in range(_MOST_ROUNDS):
        probabilities = head.probabilities(waiting)
        sure = np.flatnonzero(probabilities.max(axis=1) > _sure_above(base, rows.classes))
        guesses = probabilities[sure].argmax(axis=1)
        taken = rebalanced(guesses, counts, rebalancing, rng)
        if not taken.size:
            break
        rows = _extended(rows, waiting[sure[taken]], guesses[taken])
        head = HEADS[base](_smote(rows, seed) if rebalancing == "smote" else rows)
        if not len(waiting := np.delete(waiting, sure[taken], axis=0)):
            break
    return head


def _sure_above(base: Base, classes: int) -> float:
    """AdaBoost's probabilities never stray far from even, so it is held to a share of its most."""
    if base != "adaboost":
        return _SURE
    unanimous = 1 / (1 + (classes - 1) * np.exp(-classes / (classes - 1) ** 2))
    return float(
        1 / classes + (_SURE - 1 / classes) * (unanimous - 1 / classes) / (1 - 1 / classes)
    )


def rebalanced(guesses: Ints, counts: Ints, how: Rebalancing, rng: np.random.Generator) -> Ints:
    """Which of the pseudo-labelled to take, given the `counts` of the labelled classes.

    As many are taken as keep the classes in proportion: as labelled (`random`), equal (`mean`),
    or inverse (`reverse`). `smote` takes all, and evens the classes afterwards.
    """
    if how == "smote":
        return np.arange(len(guesses))
    offered = np.bincount(guesses, minlength=len(counts))
    shares = counts ** {"random": 1.0, "mean": 0.0, "reverse": -1.0}[how]
    quotas = np.rint(shares * (offered / shares).min()).astype(int)
    return np.concatenate(
        [
            rng.choice(np.flatnonzero(guesses == target), quota, replace=False)
            for target, quota in enumerate(quotas)
        ]
    )


def _smote(rows: Rows, seed: int) -> Rows:
    """Evens the classes. A class's only example has no neighbour, and is first doubled."""
    least = {target: max(int(count), 2) for target, count in enumerate(np.bincount(rows.targets))}
    doubler = RandomOverSampler(sampling_strategy=least, random_state=seed)
    smote = SMOTE(k_neighbors=min(_NEIGHBOURS, min(least.values()) - 1), random_state=seed)
    features, targets = smote.fit_resample(*doubler.fit_resample(rows.embeddings, rows.targets))
    return _extended(rows, features[len(rows.targets) :], targets[len(rows.targets) :])


def _extended(rows: Rows, embeddings: Doubles, targets: Ints) -> Rows:
    units = rows.units.max() + 1 + np.arange(len(targets))
    return Rows(
        np.vstack([rows.embeddings, embeddings]),
        np.concatenate([rows.targets, targets]),
        np.concatenate([rows.units, units]),
    )
