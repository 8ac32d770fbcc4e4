"""Fills the report's template."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from beltsort.model.card import Card, Sampling
from beltsort.pipeline.spots import oddness
from beltsort_training.classifier import Labeller
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.evaluation.scoring import Scores
from beltsort_training.evaluation.summary import findings, introduction
from beltsort_training.evaluation.trial import Trial
from beltsort_training.report import figures, probes

_WORST = 8
_MAPPED = 8
_PROBED, _PROBED_IF_SLOW = 24, 6
_PLOTTED, _PLOTTED_IF_SLOW = 300, 60


class Mistake(NamedTuple):
    example: Example
    guess: str
    score: float
    outcome: str
    picture: str


def report_html(
    card: Card, data: Dataset, labeller: Labeller, trial: Trial | None, slow: bool
) -> str:
    """`trial` is None if nothing could be tested. A `slow` model is asked fewer questions."""
    scores, classes = Scores.model_validate(card.scores), len(data.classes)
    probed = data.subset(
        probes.some_of_each(data, -(-(_PROBED_IF_SLOW if slow else _PROBED) // classes))
    )
    plotted = data.subset(probes.some_of_each(data, _PLOTTED_IF_SLOW if slow else _PLOTTED))
    points = probes.embedding_view(labeller.embed(plotted.examples), plotted)
    mapped = _to_map(data)
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        card=card,
        scores=scores,
        lines=[*introduction(card, data), *findings(card, scores)],
        colours={label: figures.colour_of(target) for target, label in enumerate(card.classes)},
        trade_off=trial
        and "auc" in scores.metrics
        and figures.trade_off(trial, card.thresholds.reject),
        spectra=figures.spectra(data, card),
        importance=figures.importance(
            probes.band_importance(labeller, card, data, probed.examples)
        ),
        embedding=figures.embedding(points, plotted.targets),
        mapped=mapped,
        maps=mapped and _maps(labeller, card, mapped),
        mistakes=_mistakes(trial, data) if trial else [],
    )


def _to_map(data: Dataset) -> list[Example]:
    some = data.subset(probes.some_of_each(data, max(_MAPPED // len(data.classes), 1)))
    # Each bin costs a run of the model, so bins finer than usual are thinned.
    step = max(Sampling().bin_px // data.sampling.bin_px, 1)
    grid = np.s_[::step, ::step]
    thinned = [replace(each, cube=each.cube[grid], mask=each.mask[grid]) for each in some.examples]
    return [example for example in thinned if np.count_nonzero(example.mask) > 1][:_MAPPED]


def _maps(labeller: Labeller, card: Card, examples: Sequence[Example]) -> str:
    scores = [probes.score_map(labeller, card, example) for example in examples]
    return figures.kernel_maps(scores, [oddness(each.cube, each.mask) for each in examples])


def _mistakes(trial: Trial, data: Dataset) -> list[Mistake]:
    """Wrong decisions first, and then those whose own class got the least probability."""
    own = trial.probabilities[trial.labels[:, None] == np.array(trial.classes)]
    wrong = trial.rejected != trial.bad
    outcomes = np.where(trial.foreign, "foreign", np.where(trial.rejected, "rejected", "accepted"))
    return [
        Mistake(
            trial.examples[index],
            trial.guesses[index],
            trial.scores[index],
            outcomes[index] + (", wrongly" if wrong[index] else ""),
            figures.against_class(trial.examples[index], data),
        )
        for index in np.lexsort((own, ~wrong))[:_WORST]
    ]
