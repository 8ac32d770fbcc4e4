"""Teaches a saved model more kernels. Its encoder stays, and all that follows is fitted again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from pydantic import JsonValue
from scipy.spatial.distance import cdist

from beltsort.arrays import Doubles
from beltsort.errors import TrainingError
from beltsort.model.card import Card
from beltsort.model.folder import EXAMPLES, MEND, family_of, read_graph
from beltsort.model.session import Model
from beltsort.pipeline.judge import rule
from beltsort.verdict import Decision, Reason
from beltsort_training.data.dataset import ONE_BIN, Dataset, Example
from beltsort_training.examples import Remembered, read_examples
from beltsort_training.graphs import leading_to
from beltsort_training.methods.method import Method
from beltsort_training.methods.refits import options_of, refit_of
from beltsort_training.pooling import pooling_graph
from beltsort_training.preprocessing import mean_spectra
from beltsort_training.progress import Track
from beltsort_training.training import Aims, Descent, train

_SAME_KERNEL = 1e-5
"""Two machines round a mean spectrum apart by less than this share, and noise parts two kernels
by far more."""
_SAFE_TO_ACCEPT = 12
"""Examples of a class, among which novelty can tell one stray."""


class Parent:
    """A model that can be taught. Any other is refused here, before the data is read."""

    def __init__(self, folder: Path) -> None:
        self.model = Model(folder, "cpu")
        self.card = self.model.card
        self.refit = refit_of(folder, self.card)
        self.examples = read_examples(folder)
        self._require_own_examples(folder)
        whole = onnx.load_from_string(read_graph(folder, self.card))
        pooling = pooling_graph(len(self.card.wavelengths_nm))
        encoder = _KeptEncoder(leading_to("embedding", whole, after=pooling))
        self.method = Method(
            name=self.card.method,
            fit_encoder=lambda *_: encoder,
            fit_head=self.refit.fit_head,
            options=options_of(self.card),
            sampling=self.card.sampling,
        )

    def remember(self, example: Example) -> Remembered:
        """The example must have the model's bands."""
        outputs = self.model.run(example.cube[None], example.mask[None])
        return Remembered.of(example, embedding=outputs.embedding[0].astype(float), taught=True)

    def dataset(self, examples: Sequence[Remembered], new: Dataset) -> Dataset:
        """All that its candidate learns from. The card will say of the line what this one does."""
        card = self.card
        return replace(
            new, examples=examples, unlabelled=(), simulated=card.simulated or new.simulated,
            finding=card.finding, sampling=card.sampling, grading=card.grading,
            exposure_ms=card.exposure_ms, pixel_mm=card.pixel_mm,
        )  # fmt: skip

    def _require_own_examples(self, folder: Path) -> None:
        bands = len(self.card.wavelengths_nm)
        plain = Example(np.ones((1, 1, bands), np.float32), ONE_BIN, "")
        shapes = {(each.cube.shape, each.embedding.shape) for each in self.examples}
        labels = {each.label for each in self.examples}
        expected = plain.cube.shape, self.remember(plain).embedding.shape
        if shapes != {expected} or labels != set(self.card.classes):
            raise TrainingError(f"{folder / EXAMPLES} belongs to another model: {MEND}")


@dataclass(frozen=True, slots=True)
class _KeptEncoder:
    graph: onnx.ModelProto

    def embed(self, examples: Sequence[Example]) -> Doubles:
        return np.array([each.embedding for each in examples if isinstance(each, Remembered)])

    def graphs(self) -> list[onnx.ModelProto]:
        return [self.graph]


def teach(
    parent: Parent,
    new: Dataset,
    accept: Sequence[str],
    out: Path,
    seed: int,
    track: Track,
    aims: Aims,
) -> tuple[Card, Dataset]:
    """The candidate's card, and all that it learned from. `new` is as `load_for` gives it.

    By default it accepts what its parent does, so a new class is rejected.
    """
    card, learned = parent.card, parent.refit.encoder_learned
    if new.input_units != card.input_units:
        raise TrainingError(
            f"the units of {new.source} are {new.input_units!r}, and the model's are "
            f"{card.input_units!r}: teach it data of its own kind, or correct that with --units"
        )
    kept = [each for each in parent.examples if each.origin not in new.withdrawn]
    examples, counts = _merged(kept, [parent.remember(each) for each in new.examples])
    counts["forgotten"] = len(parent.examples) - len(kept)
    data = parent.dataset(examples, new)
    accept = data.accepted(accept or [c for c in card.accept if c in data.classes] or card.accept)
    taught: JsonValue = {what: count for what, count in counts.items() if count}
    descent = Descent(
        provenance={"parent": parent.model.id, "family": family_of(card), "taught": taught},
        testable=np.array([each.taught for each in examples]) | (not learned),
        # Taught kernels cannot show what a higher one would let through of the other defects.
        highest_threshold=card.thresholds.reject if learned else 1,
        cautions=[*_risks(parent, new, data, accept), *_limits(parent, aims)],
    )
    return train(data, accept, out, parent.method, seed, track, aims, descent), data


def _merged(
    known: Sequence[Remembered], given: Sequence[Remembered]
) -> tuple[list[Remembered], Counter[str]]:
    """A kernel that is known already counts once, under its latest label."""
    examples, counts = list(known), Counter[str]()
    spectra, old = np.split(mean_spectra([*given, *known]), [len(given)])
    sames = cdist(spectra, old, "chebyshev") <= _SAME_KERNEL * np.abs(old).max(axis=1)
    for example, same in zip(given, sames, strict=True):
        twins = np.flatnonzero(same).tolist()
        labels = {known[at].label for at in twins}
        counts["known" if labels == {example.label} else "relabelled" if labels else "new"] += 1
        for at in twins:
            examples[at] = replace(known[at], label=example.label, value=example.value)
        if not labels:
            examples.append(example)
    return examples, counts


def _risks(parent: Parent, new: Dataset, data: Dataset, accept: Sequence[str]) -> Iterator[str]:
    """No score shows these, since the scores take every label for true."""
    for label in accept:
        own = [each for each in new.examples if each.label == label]
        rulings = [rule(parent.model, each.cube, each.mask) for each in own]
        if rejected := sum(each.decision is Decision.REJECT for each in rulings):
            foreign = sum(each.reason is Reason.FOREIGN for each in rulings)
            yield (
                f"Its parent rejects {rejected} of the kernels taught as {label!r}, {foreign} as "
                "foreign. This model may accept their like: check those labels."
            )
        count = sum(each.label == label for each in data.examples)
        if label not in parent.card.accept and count < _SAFE_TO_ACCEPT:
            yield (
                f"It accepts {label!r} on {count} examples. One stray among so few can let foreign "
                f"objects through: label at least {_SAFE_TO_ACCEPT}."
            )


def _limits(parent: Parent, aims: Aims) -> Iterator[str]:
    if parent.card.scores.get("max_miss_rate") and not aims.max_miss_rate:
        yield "Its parent promised a miss rate. This model promises none."
    if parent.refit.encoder_learned:
        yield "Only taught kernels are tested: the encoder has learned its own examples."
    if parent.card.method == "self-training":
        yield "Its head did not self-train, since a model keeps no pixels."
