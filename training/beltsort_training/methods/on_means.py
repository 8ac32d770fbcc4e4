"""The classical classifiers, each on a kernel's mean spectrum."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import onnx

from beltsort.arrays import Doubles
from beltsort_training.data.dataset import Example
from beltsort_training.graphs import part
from beltsort_training.methods.classical import fit_pls, fit_quadratic, fit_svm
from beltsort_training.methods.heads import fit_discriminant
from beltsort_training.methods.method import Head, Method, Rows
from beltsort_training.methods.trees import fit_adaboost, fit_forest, fit_tree, fit_xgboost
from beltsort_training.preprocessing import mean_spectra, standardise, standardise_graph

Preprocessing = Literal["snv", "none"]

HEADS: dict[str, Callable[[Rows], Head]] = {
    "lda": fit_discriminant,
    "pls-da": fit_pls,
    "svm": fit_svm,
    "qda": fit_quadratic,
    "tree": fit_tree,
    "random-forest": fit_forest,
    "adaboost": fit_adaboost,
    "xgboost": fit_xgboost,
}


@dataclass(frozen=True, slots=True)
class MeanSpectrum:
    """An encoder with nothing to learn."""

    bands: int
    preprocessing: Preprocessing

    def embed(self, examples: Sequence[Example]) -> Doubles:
        spectra = mean_spectra(examples)
        return standardise(spectra) if self.preprocessing == "snv" else spectra

    def graphs(self) -> list[onnx.ModelProto]:
        if self.preprocessing == "snv":
            return [standardise_graph("mean_spectrum", "embedding", self.bands)]
        port = f"float[kernels, {self.bands}]"
        body = "{ embedding = Identity(mean_spectrum) }"
        return [part(f"unchanged ({port} mean_spectrum) => ({port} embedding) {body}")]


def _builder(name: str) -> Callable[[Preprocessing], Method]:
    def build(preprocessing: Preprocessing = "snv") -> Method:
        return Method(
            name=name,
            fit_encoder=lambda data, *_: MeanSpectrum(len(data.wavelengths_nm), preprocessing),
            fit_head=HEADS[name],
            reads_pixels=False,
            encoder_learns=False,
        )

    return build


lda, pls_da, svm, qda = map(_builder, ("lda", "pls-da", "svm", "qda"))
tree, random_forest = map(_builder, ("tree", "random-forest"))
adaboost, xgboost = map(_builder, ("adaboost", "xgboost"))
