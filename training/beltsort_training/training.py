"""From labelled data to a model folder."""

import hashlib
import io
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from beltsort.captures.labels import normalise_label
from beltsort.errors import TrainingError
from beltsort.model.card import MAX_BANDS, Card, Sampling, Thresholds
from beltsort.model.folder import CARD, EXAMPLES, GRAPH
from beltsort_training import novelty
from beltsort_training.classifier import Classifier, fit
from beltsort_training.data.dataset import Dataset
from beltsort_training.methods.method import Method
from beltsort_training.progress import Track, silently
from beltsort_training.saving import save
from beltsort_training.scoring import score


def train(
    data: Dataset,
    accept: Sequence[str],
    out: Path,
    method: Method,
    seed: int = 0,
    track: Track = silently,
) -> Card:
    """Fit a model to all the data, score its method on held-out parts, and save both."""
    if len(data.wavelengths_nm) > MAX_BANDS:
        raise TrainingError(f"{data.source} has over {MAX_BANDS} bands: narrow it by --range-nm")
    accepted = _accepted_classes(data, accept)
    classifier = fit(method, data, accepted, seed, track)
    graph = classifier.graph().SerializeToString()
    card = Card(
        method=method.name,
        wavelengths_nm=classifier.wavelengths_nm,
        input_units=data.input_units,
        finding=data.finding,
        sampling=Sampling(bin_px=data.sampling.bin_px, resized_to=method.sampling.resized_to),
        exposure_ms=data.exposure_ms,
        classes=data.classes,
        accept=accepted,
        thresholds=Thresholds(novelty=novelty.THRESHOLD),
        simulated=data.simulated,
        provenance={
            "beltsort": version("beltsort"),
            "data": data.source.resolve().name,
            "seed": seed,
            "examples": dict(sorted(Counter(example.label for example in data.examples).items())),
            "left_out": dict(data.left_out),
        },
        graph_sha256=hashlib.sha256(graph).hexdigest(),
    )
    card = card.model_copy(update={"scores": score(method, data, card, seed, track).model_dump()})
    card_json = f"{card.model_dump_json(indent=2)}\n".encode()
    save(out, {GRAPH: graph, CARD: card_json, EXAMPLES: _examples_npz(classifier, data)})
    return card


def _accepted_classes(data: Dataset, accept: Sequence[str]) -> tuple[str, ...]:
    accepted = tuple(sorted({normalise_label(label) for label in accept}))
    has = f"{data.source} has the classes {', '.join(data.classes)}"
    if unknown := [label for label in accepted if label not in data.classes]:
        raise TrainingError(f"{has}, and no {unknown[0]!r}: give --accept one or more of those")
    if accepted == data.classes:
        raise TrainingError(f"{has}, and --accept names all: add examples of a class to reject")
    counts = Counter(example.label for example in data.examples)
    for label in accepted:
        if counts[label] < novelty.FEWEST_EXAMPLES:
            raise TrainingError(
                f"{data.source} has {counts[label]} of {label!r}, too few to tell it from foreign "
                f"objects: an accepted class needs at least {novelty.FEWEST_EXAMPLES} examples"
            )
    return accepted


def _examples_npz(classifier: Classifier, data: Dataset) -> bytes:
    """What refitting the head needs, as plain arrays."""
    archive = io.BytesIO()
    np.savez_compressed(
        archive,
        allow_pickle=False,
        embeddings=classifier.run(data.examples).embedding,
        labels=np.array([example.label for example in data.examples]),
        groups=np.array([example.group or "" for example in data.examples]),
    )
    return archive.getvalue()
