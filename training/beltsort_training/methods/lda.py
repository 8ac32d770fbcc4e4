"""Shrinkage linear discriminant analysis on each kernel's mean spectrum."""

from collections.abc import Sequence
from dataclasses import dataclass

import onnx

from beltsort_training.data.dataset import Doubles, Example
from beltsort_training.methods.heads import fit_discriminant
from beltsort_training.methods.method import Method
from beltsort_training.preprocessing import mean_spectra, standardise, standardise_graph


@dataclass(frozen=True, slots=True)
class MeanSpectrum:
    """An encoder with nothing to learn."""

    bands: int

    def embed(self, examples: Sequence[Example]) -> Doubles:
        return standardise(mean_spectra(examples))

    def graphs(self) -> list[onnx.ModelProto]:
        return [standardise_graph("mean_spectrum", "embedding", self.bands)]


METHOD = Method(
    name="lda",
    fit_encoder=lambda data, seed, track: MeanSpectrum(len(data.wavelengths_nm)),
    fit_head=fit_discriminant,
)
