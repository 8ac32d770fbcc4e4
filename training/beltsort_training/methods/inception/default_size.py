"""Chooses the largest size that keeps up with the reference load on this machine."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from beltsort.model.card import Card
from beltsort.model.folder import CARD, GRAPH
from beltsort.model.pace import REFERENCE_BUDGET_S, REFERENCE_KERNELS_PER_S, Pace
from beltsort.model.session import Model
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.graphs import join, part
from beltsort_training.methods.inception.encoder import Trainer
from beltsort_training.methods.inception.recipe import device
from beltsort_training.methods.inception.sizes import SIZES, Design, SizeName

_BANDS = 8


def default_size() -> SizeName:
    # On one core Lightweight would need about 1 TFLOP/s, so only a GPU is worth timing.
    if device().type == "cpu":
        return "compact"
    slow = pace_of(SIZES["lightweight"]).too_slow(REFERENCE_KERNELS_PER_S, REFERENCE_BUDGET_S)
    return "compact" if slow else "lightweight"


def pace_of(design: Design) -> Pace:
    """Loads the design untrained, as a line would, and times it."""
    cube, mask = np.eye(_BANDS, dtype=np.float32)[None], np.ones((1, _BANDS), np.float32)
    data = Dataset(
        source=Path(),
        examples=[Example(cube, mask, label) for label in ("bad", "good")],
        wavelengths_nm=tuple(range(1, _BANDS + 1)),
    )
    encoder = Trainer(design).untrained(data, seed=0)
    head = part(
        """
        head (float[kernels, ?] embedding)
            => (float[kernels, 2] probabilities, float[kernels] novelty) {
            scores = Gather <axis = 1> (embedding, first_two)
            probabilities = Softmax(scores)
            novelty = ReduceMax <keepdims = 0> (scores, second_axis)
        }""",
        first_two=[0, 1],
        second_axis=[1],
    )
    whole = join(*encoder.graphs(), head, outputs=["probabilities", "embedding", "novelty"])
    graph = whole.SerializeToString()
    card = Card(
        method="untrained",
        wavelengths_nm=data.wavelengths_nm,
        input_units="reflectance",
        sampling=design.sampling,
        classes=data.classes,
        accept=("good",),
        simulated=True,
        graph_sha256=hashlib.sha256(graph).hexdigest(),
    )
    with TemporaryDirectory() as name:
        (Path(name) / GRAPH).write_bytes(graph)
        (Path(name) / CARD).write_text(card.model_dump_json())
        return Pace.of(Model(Path(name)))
