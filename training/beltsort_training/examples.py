"""`examples.npz`: all that refitting a model's head, novelty and threshold needs."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from beltsort.captures.archive import ZIP_ERRORS
from beltsort.model.folder import EXAMPLES
from beltsort_training.classifier import Classifier
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.novelty import Pooled
from beltsort_training.preprocessing import mean_spectra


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
    )
    return archive.getvalue()


def count_seen(folder: Path, examples: Sequence[Example]) -> int:
    """How many of these the model was trained on. A model need not have kept its examples."""
    with suppress(OSError, ValueError, KeyError, *ZIP_ERRORS), np.load(folder / EXAMPLES) as kept:
        seen = {spectrum.tobytes() for spectrum in kept["mean_spectra"]}
        return sum(each.tobytes() in seen for each in mean_spectra(examples).astype(np.float32))
    return 0
