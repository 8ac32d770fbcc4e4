"""Chooses a few bands, after CAES-HBS, of which the paper gives only an outline.

A perceptron and boosted trees rate each band. A genetic search, which draws on the best rated,
then looks for the set that parts the classes best and repeats itself least.
"""

import warnings
from itertools import combinations

import numpy as np
from scipy.special import log_ndtr, logsumexp
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from beltsort.arrays import Doubles, Ints
from beltsort_training.data.dataset import Dataset, Example, InputUnits
from beltsort_training.methods.inception.preparation import linearised
from beltsort_training.progress import Track

_POPULATION, _SURVIVORS, _GENERATIONS = 64, 16, 60
_CORRELATION_COST = 0.5
"""Identical bands would have to lower the logarithm of the error by this much to be worth it."""
_UNRATED_SHARE = 0.25
"""Of the draws. A band that shows no defect can still cancel the light and shade in another."""
_RATED_KERNELS = 500
"""Of each class, at most."""


def select_bands(count: int, data: Dataset, seed: int, track: Track) -> Ints:
    """The ascending indices of `count` bands, or of all if there are no more."""
    if len(data.wavelengths_nm) <= count:
        return np.arange(len(data.wavelengths_nm))
    rng = np.random.default_rng(seed)
    values = np.array([_band_values(example, data.input_units) for example in data.examples])
    shapes = values - values.mean(axis=2, keepdims=True)
    search = _Search(values, shapes, data.targets, _importance(shapes, data.targets, rng), rng)
    population = [search.filled([], count) for _ in range(_POPULATION)]
    for _ in track(range(_GENERATIONS), "Selecting bands"):
        parents = search.ranked(population)[:_SURVIVORS]
        pairs = rng.integers(len(parents), size=(_POPULATION - len(parents), 2))
        population = parents + [search.child(parents[a], parents[b]) for a, b in pairs]
    return np.array(search.ranked(population)[0])


def _band_values(example: Example, units: InputUnits) -> Doubles:
    """(2, bands): the kernel's mean, and its oddest bin's difference from it, to show a patch."""
    spectra = linearised(example.spectra, units)
    mean = example.weights @ spectra
    differences = spectra - mean
    oddest = (example.weights * differences.var(axis=1)).argmax()
    return np.array([mean, differences[oddest]], float)


def _importance(shapes: Doubles, targets: Ints, rng: np.random.Generator) -> Doubles:
    """(bands,): shares that add up to 1, from `shapes`, (kernels, 2, bands)."""
    own = (rng.permutation(np.flatnonzero(targets == target)) for target in np.unique(targets))
    some = np.concatenate([indices[:_RATED_KERNELS] for indices in own])
    x, y = StandardScaler().fit_transform(shapes[some].reshape(len(some), -1)), targets[some]
    weights, state = compute_sample_weight("balanced", y), int(rng.integers(2**31))
    trees = GradientBoostingClassifier(n_estimators=30, max_features="sqrt", random_state=state)
    perceptron = MLPClassifier((32,), alpha=1, max_iter=40, learning_rate_init=0.01)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        hidden, output = perceptron.set_params(random_state=state).fit(x, y, weights).coefs_
    ratings = trees.fit(x, y, weights).feature_importances_, np.square(hidden @ output).sum(axis=1)
    by_band = np.reshape(ratings, (2, *shapes.shape[1:])).sum(axis=1) + 1e-12
    return np.asarray((by_band / by_band.sum(axis=1, keepdims=True)).mean(axis=0))


class _Search:
    """Breeds and ranks sets of bands, each an ascending tuple."""

    def __init__(
        self,
        values: Doubles,
        shapes: Doubles,
        targets: Ints,
        importance: Doubles,
        rng: np.random.Generator,
    ) -> None:
        self._rng, self._bands = rng, len(importance)
        self._appeal = (1 - _UNRATED_SHARE) * importance + _UNRATED_SHARE / self._bands
        scaled = StandardScaler().fit_transform(shapes[:, 0])
        self._likeness = np.square(scaled.T @ scaled / len(scaled))
        """(bands, bands): the squared correlation, once overall brightness is taken out."""
        rows = values.reshape(len(values), -1)
        means = np.array([rows[targets == target].mean(axis=0) for target in np.unique(targets)])
        self._gaps = np.array([a - b for a, b in combinations(means, 2)]).T
        self._covariance = np.cov(rows - means[targets], rowvar=False)
        # Few examples show chance directions of little variance, which must not be trusted.
        ridge = self._covariance.diagonal() / len(rows) + 1e-12
        self._covariance += np.diag(ridge)

    def filled(self, bands: list[int], count: int) -> tuple[int, ...]:
        """With bands added that are rated well, and unlike those that it has."""
        while len(bands) < count:
            odds = self._appeal * (1.01 - self._likeness[bands].max(axis=0, initial=0))
            odds[bands] = 0
            bands = [*bands, int(self._rng.choice(self._bands, p=odds / odds.sum()))]
        return tuple(sorted(bands))

    def child(self, one: tuple[int, ...], other: tuple[int, ...]) -> tuple[int, ...]:
        """One parent's low bands and the other's high ones, with one band moved or replaced."""
        cut, changed = self._rng.integers(len(one) + 1), self._rng.integers(len(one))
        bands = [*one[:cut], *other[cut:]]
        moved = bands.pop(changed) + int(self._rng.integers(-3, 4))
        if self._rng.random() < 0.5 and 0 <= moved < self._bands:
            bands.append(moved)
        return self.filled(sorted(set(bands)), len(one))

    def ranked(self, population: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """Without repeats, and best first."""
        distinct = sorted(set(population))
        sets = np.array(distinct)
        likeness = self._likeness[sets[:, :, None], sets[:, None]].mean(axis=(1, 2))
        costs = self._log_errors(sets) + _CORRELATION_COST * likeness
        return [distinct[index] for index in costs.argsort()]

    def _log_errors(self, sets: Ints) -> Doubles:
        """(sets,): how often a linear discriminant on those bands would confuse two classes."""
        columns = np.hstack([sets, sets + self._bands])
        gaps = self._gaps[columns]
        slopes = np.linalg.solve(self._covariance[columns[:, :, None], columns[:, None]], gaps)
        distances = np.sqrt((gaps * slopes).sum(axis=1))
        return np.asarray(logsumexp(log_ndtr(-distances / 2), axis=1))
