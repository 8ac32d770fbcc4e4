"""Teaches a saved model more kernels. Its encoder stays, and all that follows is fitted again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from pydantic import JsonValue
from scipy.spatial.distance import cdist

from beltsort.errors import ModelError, TrainingError
from beltsort.model.card import Card
from beltsort.model.folder import EXAMPLES, MEND, family_of, read_graph
from beltsort.model.session import Model
from beltsort.pipeline.wavelengths import Resampler
from beltsort_training.data.dataset import Dataset, Doubles, Example
from beltsort_training.data.loading import load
from beltsort_training.examples import Remembered, read_examples
from beltsort_training.graphs import leading_to
from beltsort_training.methods.method import Method
from beltsort_training.methods.refits import refit_of
from beltsort_training.pooling import pooling_graph
from beltsort_training.preprocessing import mean_spectra
from beltsort_training.progress import Track
from beltsort_training.training import Aims, Descent, train

_SAME_KERNEL = 1e-5
"""Two machines round a mean spectrum apart by less than this share, and noise parts two kernels
by far more."""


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
        self.encoder = _KeptEncoder(leading_to("embedding", whole, after=pooling))

    def read(self, source: Path, track: Track) -> Dataset:
        """DATA, with its kernels found, sampled and graded as the model's were."""
        card = self.card
        return load(
            source, track, card.sampling,
            grading=card.grading, finding=card.finding, model_nm=card.wavelengths_nm,
        )  # fmt: skip

    def remember(self, example: Example) -> Remembered:
        """The example must have the model's bands."""
        outputs = self.model.run(example.cube[None], example.mask[None])
        return Remembered.of(example, outputs.embedding[0].astype(float))

    def _require_own_examples(self, folder: Path) -> None:
        bands = len(self.card.wavelengths_nm)
        plain = Example(np.ones((1, 1, bands), np.float32), np.ones((1, 1), np.float32), "")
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
    """The candidate's card, and all that it learned from. By default it accepts what its parent
    does, so a new class is rejected."""
    card, kept = parent.card, [each for each in parent.examples if each.origin not in new.withdrawn]
    examples, counts = _merged(kept, [parent.remember(each) for each in _on_bands(card, new)])
    counts["forgotten"] = len(parent.examples) - len(kept)
    data = Dataset(
        source=new.source,
        examples=examples,
        simulated=card.simulated or new.simulated,
        left_out=new.left_out,
        wavelengths_nm=card.wavelengths_nm,
        input_units=card.input_units,
        finding=card.finding,
        sampling=card.sampling,
        exposure_ms=card.exposure_ms,
        pixel_mm=card.pixel_mm,
        grading=card.grading,
    )
    options = card.provenance.get("options")
    method = Method(
        name=card.method,
        fit_encoder=lambda *_: parent.encoder,
        fit_head=parent.refit.fit_head,
        options={key: str(v) for key, v in options.items()} if isinstance(options, dict) else {},
        sampling=card.sampling,
    )
    taught: JsonValue = {what: count for what, count in counts.items() if count}
    descent = Descent(
        provenance={"parent": parent.model.id, "family": family_of(card), "taught": taught},
        testable=np.array([each.taught for each in examples]) | (not parent.refit.encoder_learned),
        cautions=list(_cautions(parent, aims)),
    )
    accept = accept or [label for label in card.accept if label in data.classes]
    return train(data, accept, out, method, seed, track, aims, descent), data


def _on_bands(card: Card, data: Dataset) -> list[Example]:
    if data.input_units != card.input_units:
        raise TrainingError(
            f"the units of {data.source} are {data.input_units!r}, and the model's are "
            f"{card.input_units!r}: teach it data of its own kind, or correct that with --units"
        )
    try:
        resample = Resampler(data.wavelengths_nm, card.wavelengths_nm)
    except ModelError as error:
        raise TrainingError(f"{data.source}: {error}") from error
    return [replace(example, cube=resample(example.cube)) for example in data.examples]


def _merged(
    known: Sequence[Remembered], given: Sequence[Remembered]
) -> tuple[list[Remembered], Counter[str]]:
    """A kernel that is known already counts once, under its latest label."""
    examples, counts = list(known), Counter[str]()
    spectra = mean_spectra(known)
    gaps = cdist(mean_spectra(given), spectra, "chebyshev")
    for example, same in zip(
        given, gaps <= _SAME_KERNEL * np.abs(spectra).max(axis=1), strict=True
    ):
        twins = np.flatnonzero(same).tolist()
        labels = {known[at].label for at in twins}
        counts["known" if labels == {example.label} else "relabelled" if labels else "new"] += 1
        for at in twins:
            examples[at] = replace(known[at], label=example.label, value=example.value)
        if not labels:
            examples.append(example)
    return examples, counts


def _cautions(parent: Parent, aims: Aims) -> Iterator[str]:
    if parent.card.scores.get("max_miss_rate") and not aims.max_miss_rate:
        yield "Its parent promised a miss rate. This model promises none."
    if parent.refit.encoder_learned:
        yield "Only taught kernels are tested: the encoder has learned its own examples."
    if parent.card.method == "self-training":
        yield "Its head did not self-train, since a model keeps no pixels."
