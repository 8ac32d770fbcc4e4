"""Scores a saved model on labelled data, through the graph that the line runs."""

from pathlib import Path

import numpy as np

from beltsort.errors import ModelError
from beltsort.model.session import Model
from beltsort_training.data.dataset import Dataset
from beltsort_training.evaluation.scoring import Scores, score
from beltsort_training.evaluation.trial import judged
from beltsort_training.examples import count_seen
from beltsort_training.progress import Track


def evaluate(
    folder: Path, model: Model, data: Dataset, prevalence: float | None, track: Track
) -> Scores:
    """`data` is as `load_for` gives it."""
    card, examples = model.card, data.examples
    if card.input_units != "reflectance" and examples[0].capture:
        raise ModelError(f"{folder} was not trained on reflectance: evaluate it on a table")
    outputs = [model.run(each.cube[None], each.mask[None]) for each in track(examples, "Judging")]
    probabilities = np.concatenate([each.probabilities for each in outputs])
    novelty = np.concatenate([each.novelty for each in outputs])
    trial = judged(examples, data.units, probabilities, novelty, [card] * len(examples))
    scores = score(trial, f"of {data.source.resolve().name}", prevalence)
    if seen := count_seen(folder, examples):
        scores.cautions.append(f"The model was trained on {seen} of these, which flatters it.")
    if unknown := ", ".join(label for label in data.classes if label not in card.classes):
        scores.cautions.append(f"The model knows no {unknown}, which it should therefore reject.")
    if card.simulated:
        scores.cautions.append("The model knows only simulated kernels.")
    return scores
