"""What `train` tells its user about the model that it wrote."""

from collections.abc import Iterator

from beltsort.model.card import Card
from beltsort_training.data.dataset import Dataset
from beltsort_training.scoring import Scores


def summary(card: Card, data: Dataset) -> Iterator[str]:
    bands, scores = card.wavelengths_nm, Scores.model_validate(card.scores)
    kind = "simulated examples" if card.simulated else "examples"
    yield (
        f"{card.method} on {len(data.examples)} {kind}, "
        f"{len(bands)} bands from {bands[0]:g} to {bands[-1]:g} nm"
    )
    if data.left_out:
        yield "Left out: " + ", ".join(f"{count} {why}" for why, count in data.left_out.items())
    yield f"Balanced accuracy {scores.balanced_accuracy:.1%} ({scores.basis})"
    yield from _table(card, scores)
    if untested := ", ".join(label for label, own in scores.classes.items() if not own.tested):
        yield f"Too few examples to test, and so not in the accuracy: {untested}."
    if alone := ", ".join(scores.classes_in_one_group):
        yield f"One capture or group holds all of: {alone}. Expect worse on another."
    if card.input_units != "reflectance":
        yield "The values are not reflectance, so the model judges tables, but not a line."


def _table(card: Card, scores: Scores) -> Iterator[str]:
    width = max(map(len, ("class", *card.classes)))
    yield f"{'class':{width}}  should  tested  right label  rejected  of them foreign"
    for label, own in scores.classes.items():
        yield (
            f"{label:{width}}  {'accept' if label in card.accept else 'reject'}  {own.tested:6}  "
            f"{own.labelled_right:11}  {own.rejected:8}  {own.foreign:15}"
        )
