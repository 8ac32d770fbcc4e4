"""LDA on a kernel's mean spectrum, and on how its oddest spot differs from the rest of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx

from beltsort.arrays import Doubles
from beltsort.model.card import Sampling
from beltsort_training.data.dataset import Example
from beltsort_training.graphs import part
from beltsort_training.methods.heads import fit_discriminant
from beltsort_training.methods.method import Method
from beltsort_training.preprocessing import (
    mean_spectra,
    oddest_spots,
    standardise,
    standardise_graph,
)


@dataclass(frozen=True, slots=True)
class MeanAndOddestSpot:
    """Gives the standardised mean spectrum, (bands + 2,), and then the oddest spot, (bands,)."""

    bands: int

    def embed(self, examples: Sequence[Example]) -> Doubles:
        return np.hstack([standardise(mean_spectra(examples)), oddest_spots(examples)])

    def graphs(self) -> list[onnx.ModelProto]:
        return [
            standardise_graph("mean_spectrum", "mean_features", self.bands),
            part(
                f"""
                both (
                    float[kernels, {self.bands + 2}] mean_features,
                    float[kernels, {self.bands}] oddest_spot
                ) => (float[kernels, {2 * self.bands + 2}] embedding) {{
                    embedding = Concat <axis = 1> (mean_features, oddest_spot)
                }}"""
            ),
        ]


def build() -> Method:
    return Method(
        name="patch-lda",
        fit_encoder=lambda data, *_: MeanAndOddestSpot(len(data.wavelengths_nm)),
        fit_head=fit_discriminant,
        # Larger bins would average the smallest patches away.
        sampling=Sampling(bin_px=2),
        reads_pixels=False,
        encoder_learns=False,
    )
