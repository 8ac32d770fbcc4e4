"""`examples.npz`: all that refitting a model's head, novelty and threshold needs."""

import io
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from beltsort.arrays import Doubles
from beltsort.captures.archive import ZIP_ERRORS
from beltsort.errors import TrainingError
from beltsort.model.folder import EXAMPLES
from beltsort_training.classifier import Classifier
from beltsort_training.data.dataset import ONE_BIN, Dataset, Example, Pixelless
from beltsort_training.novelty import Pooled
from beltsort_training.preprocessing import mean_spectra


@dataclass(frozen=True, eq=False, kw_only=True)
class Remembered(Pixelless):
    """An example as a model keeps it."""

    embedding: Doubles
    taught: bool
    """Whether it came after the encoder was fitted."""


def examples_npz(classifier: Classifier, data: Dataset) -> bytes:
    """Plain arrays, with a row for each labelled example."""
    examples = data.cropped(classifier.bands).examples
    pooled, archive = Pooled.of(examples), io.BytesIO()
    np.savez_compressed(
        archive,
        allow_pickle=False,
        embeddings=classifier.encoder.embed(examples).astype(np.float32),
        mean_spectra=pooled.mean_spectra.astype(np.float32),
        oddest_spots=pooled.oddest_spots.astype(np.float32),
        labels=np.array([example.label for example in examples]),
        groups=np.array([example.group or "" for example in examples]),
        captures=np.array([example.capture or "" for example in examples]),
        values=np.array([example.value for example in examples], float),
        origins=np.array([example.origin for example in examples]),
        taught=np.array([isinstance(each, Remembered) and each.taught for each in examples]),
    )
    return archive.getvalue()


def read_examples(folder: Path) -> list[Remembered]:
    path = folder / EXAMPLES
    try:
        with path.open("rb") as file, np.load(file) as kept:
            # The first release kept neither of the last two.
            count = len(kept["labels"])
            columns = {"origins": np.full(count, ""), "taught": np.zeros(count, bool), **kept}
        return [
            _remembered({name: own[at] for name, own in columns.items()}) for at in range(count)
        ]
    except (*ZIP_ERRORS, IndexError, TypeError) as error:
        raise TrainingError(
            f"{path} cannot be read ({error}), and a model is taught on top of the examples in "
            "it: copy the model's whole folder again, or train afresh, without --from"
        ) from error


def _remembered(row: dict[str, np.ndarray]) -> Remembered:
    value = float(row["values"])
    return Remembered(
        cube=row["mean_spectra"][None, None],
        mask=ONE_BIN,
        label=str(row["labels"]),
        group=str(row["groups"]) or None,
        value=None if math.isnan(value) else value,
        capture=str(row["captures"]) or None,
        origin=str(row["origins"]),
        embedding=row["embeddings"].astype(float),
        spot=row["oddest_spots"].astype(float),
        taught=bool(row["taught"]),
    )


def count_seen(folder: Path, examples: Sequence[Example]) -> int:
    """How many of these the model was trained on. A model need not have kept its examples."""
    with suppress(*ZIP_ERRORS), np.load(folder / EXAMPLES) as kept:
        seen = {spectrum.tobytes() for spectrum in kept["mean_spectra"]}
        return sum(each.tobytes() in seen for each in mean_spectra(examples).astype(np.float32))
    return 0
