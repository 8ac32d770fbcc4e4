"""Scores a method on examples that it was not fitted to, by the line's own decision."""

from pydantic import BaseModel

from beltsort.model.card import Card
from beltsort.pipeline.decide import Ruling, decide
from beltsort.verdict import Decision, Reason
from beltsort_training.classifier import fit
from beltsort_training.data.dataset import Dataset
from beltsort_training.methods.method import Method
from beltsort_training.progress import Track
from beltsort_training.splits import classes_in_one_group, folds

_FOLDS = 5


class ClassScore(BaseModel):
    """Counts of one class's examples."""

    tested: int
    labelled_right: int
    rejected: int
    foreign: int
    """Those of `rejected` that novelty caught."""


class Scores(BaseModel):
    basis: str
    balanced_accuracy: float
    """The mean, over the classes that were tested, of the share that got the right label."""
    classes: dict[str, ClassScore]
    classes_in_one_group: list[str]
    """These were tested on the group that they were trained on."""


def score(method: Method, data: Dataset, card: Card, seed: int, track: Track) -> Scores:
    splits = folds(data, _FOLDS, seed)
    rulings: dict[str, list[Ruling]] = {label: [] for label in data.classes}
    for train, test in track(splits[:1] if method.slow else splits, "Scoring on held-out data"):
        tested = data.subset(test).examples
        outputs = fit(method, data.subset(train), card.accept, seed, track).run(tested)
        for row, example in enumerate(tested):
            ruling = decide(outputs.probabilities[row], float(outputs.novelty[row]), card)
            rulings[example.label].append(ruling)
    classes = {label: _count(label, own) for label, own in rulings.items()}
    recalls = [own.labelled_right / own.tested for own in classes.values() if own.tested]
    return Scores(
        basis=_basis(method, data, len(splits)),
        balanced_accuracy=round(sum(recalls) / len(recalls), 4),
        classes=classes,
        classes_in_one_group=classes_in_one_group(data),
    )


def _count(label: str, rulings: list[Ruling]) -> ClassScore:
    return ClassScore(
        tested=len(rulings),
        labelled_right=sum(ruling.label == label for ruling in rulings),
        rejected=sum(ruling.decision is Decision.REJECT for ruling in rulings),
        foreign=sum(ruling.reason is Reason.FOREIGN for ruling in rulings),
    )


def _basis(method: Method, data: Dataset, count: int) -> str:
    alone = classes_in_one_group(data)
    grouped = any(each.group is not None and each.label not in alone for each in data.examples)
    held_out = f"held out, one fold of {count}" if method.slow else f"out of fold, {count} folds"
    return f"{held_out}, split by {'group' if grouped else 'object'}"
