"""Chooses a head by cross-validation.

With a handful of bad kernels, the best of a hundred candidates is mostly the luckiest. So a blend
of four that seldom fail is kept, unless a candidate beats it by more than chance explains.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from beltsort.arrays import Doubles, Ints
from beltsort_training.methods.auto.ridge import RIDGES, fit_discriminants
from beltsort_training.methods.auto.views import View, fit_expansion, views_of
from beltsort_training.methods.heads import LinearHead, Projection, Similarity, SteppedHead
from beltsort_training.methods.method import Rows
from beltsort_training.splits import effective_count, folds

_FOLDS = 5
_STANDARD_ERRORS = 2.0
_MOST_WINNERS = 3
_LANDMARKS = 128
_GAINS = 2 ** np.arange(-3, 11.1, 0.5)
"""Scores have a variance of 1, and one far class leaves little of that to the others."""
_LEAST_PROBABILITY, _FEW = 1e-4, 12
_UNTESTED_GAIN = 2.0


class _Candidate(NamedTuple):
    view: View
    ridge: int
    """An index into `RIDGES`."""


class _Tried(NamedTuple):
    gain: float
    """What turns its scores into honest probabilities."""
    losses: Doubles
    """(tested,): each example's Brier score."""


@dataclass(frozen=True)
class _Contest:
    """Every view's out-of-fold scores: (ridges, tested, tested classes)."""

    scores: dict[View, Doubles]
    tested: Rows

    def tried(self, blend: Sequence[_Candidate]) -> _Tried:
        # Classes come first, since NumPy is slow along a short last axis.
        scores = np.mean([self.scores[view][ridge] for view, ridge in blend], axis=0).T.copy()
        targets, classes = self.tested.targets, self.tested.classes
        truth = np.eye(classes)[:, targets]
        # Platt's soft targets: n examples that are all right do not show certainty.
        counts = np.bincount(targets)[targets]
        doubt = 1 / (counts + 2)
        soft = truth * (1 - doubt) + (1 - truth) * doubt / (classes - 1)
        # Without a floor, a few stones that lie far from all else would make it doubt every class.
        floor = np.log(np.where(counts < _FEW, doubt**2, _LEAST_PROBABILITY))
        logs = log_softmax(_GAINS[:, None, None] * scores, axis=1)
        best = np.argmax((logs.clip(floor) * soft).sum(axis=1) @ self.tested.weights)
        return _Tried(_GAINS[best], np.square(np.exp(logs[best]) - truth).sum(axis=0))

    def sure_lead(self, lead: Doubles) -> float:
        """The mean over classes of each example's `lead`, less what chance could add to it."""
        targets, units, classes = self.tested.targets, self.tested.units, self.tested.classes
        variance = sum(
            max(lead[own].var(), lead.var()) / max(effective_count(lead[own], units[own]) - 1, 0.5)
            for own in (targets == target for target in range(classes))
        )
        return float(lead @ self.tested.weights - _STANDARD_ERRORS * np.sqrt(variance) / classes)


def choose_head(rows: Rows, challengers: Collection[str] | None = None) -> SteppedHead:
    """Only the views named in `challengers`, if it is given, may compete with the usual ones."""
    expansion = fit_expansion(rows.embeddings)
    rows = replace(rows, embeddings=expansion(rows.embeddings))
    views = views_of(rows.embeddings)
    if challengers is not None:
        views = [view for view in views if view.usual_ridge or view.name in challengers]
    blend = [_Candidate(view, RIDGES.index(view.usual_ridge)) for view in views if view.usual_ridge]
    gain, why = _UNTESTED_GAIN, "the usual blend, with too few examples to test others"
    if contest := _cross_validate(rows, views):
        winners = _winners(contest, blend)
        why = "which beat the usual blend" if winners else "the usual blend, which none beat"
        blend = winners or blend
        gain = contest.tried(blend).gain
    choice = f"LDA on {'; '.join(view.name for view, _ in blend)} ({why})"
    if blend[0].view.sharpness:
        view, ridge = blend[0]
        bend, heads = _fit(view, replace(rows, embeddings=rows.embeddings @ view.matrix))
        viewing = Projection(np.zeros(len(view.matrix)), view.matrix)
        return SteppedHead([expansion, viewing, *bend], heads[ridge].scaled(gain), choice)
    return SteppedHead([expansion], _folded(blend, rows).scaled(gain), choice)


def views_named_in(choice: str) -> list[str]:
    """Reads back the words that `choose_head` gives."""
    return choice.removeprefix("LDA on ").partition(" (")[0].split("; ")


def _cross_validate(rows: Rows, views: Sequence[View]) -> _Contest | None:
    """None if fewer than two classes can be tested."""
    splits = folds(rows.targets, rows.units, _FOLDS, seed=0)
    indices = np.array([index for _, test in splits for index in test], int)
    classes, targets = np.unique_inverse(rows.targets[indices])
    if len(classes) < 2:
        return None
    scores = {}
    for view in views:
        viewed = replace(rows, embeddings=rows.embeddings @ view.matrix)
        by_fold = [_held_out_scores(view, viewed, train, test) for train, test in splits]
        scores[view] = np.concatenate(by_fold, axis=1)[..., classes]
    return _Contest(scores, replace(rows.subset(indices), targets=targets))


def _held_out_scores(view: View, rows: Rows, train: Ints, test: Ints) -> Doubles:
    bend, heads = _fit(view, rows.subset(train))
    features = bend[0](rows.embeddings[test]) if bend else rows.embeddings[test]
    return np.array([head.scores(features) for head in heads])


def _winners(contest: _Contest, usual: Sequence[_Candidate]) -> list[_Candidate]:
    """Each view's best ridge, of the few views that surely beat the usual blend. Best first."""
    usual_losses = contest.tried(usual).losses
    leads = {}
    for view in contest.scores:
        own = [_Candidate(view, ridge) for ridge in range(len(RIDGES))]
        each = np.array([usual_losses - contest.tried([candidate]).losses for candidate in own])
        best = int(np.argmax(each @ contest.tested.weights))
        if contest.sure_lead(each[best]) > 0:
            leads[own[best]] = each[best] @ contest.tested.weights
    ranked = sorted(leads, key=leads.__getitem__, reverse=True)
    if ranked and ranked[0].view.sharpness:
        return ranked[:1]
    near = [each for each in ranked if leads[each] >= leads[ranked[0]] / 2]
    return [each for each in near if not each.view.sharpness][:_MOST_WINNERS]


def _fit(view: View, rows: Rows) -> tuple[list[Similarity], list[LinearHead]]:
    """The view's radial step, if it has one, and then a discriminant for each ridge."""
    if not view.sharpness:
        return [], fit_discriminants(rows)
    features, count = rows.embeddings, min(_LANDMARKS, len(rows.targets))
    centre = features.mean(axis=0)
    scale = (features.std(axis=0) + 1e-6) * np.sqrt(2 * len(centre) / view.sharpness)
    chosen = np.random.default_rng(0).choice(len(features), count, replace=False, p=rows.weights)
    bend = Similarity(centre, scale, (features[chosen] - centre) / scale)
    return [bend], fit_discriminants(replace(rows, embeddings=bend(features)))


def _folded(blend: Sequence[_Candidate], rows: Rows) -> LinearHead:
    """One head that gives the mean of the blend's scores."""
    centre, heads = rows.embeddings.mean(axis=0), []
    for view, ridge in blend:
        step = Projection(centre, view.matrix)
        fitted = fit_discriminants(replace(rows, embeddings=step(rows.embeddings)))
        heads.append(step.then(fitted[ridge]))
    slopes, offsets = [head.slopes for head in heads], [head.offsets for head in heads]
    return LinearHead(centre, np.mean(slopes, axis=0), np.mean(offsets, axis=0))
