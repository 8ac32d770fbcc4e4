"""A model, loaded into ONNX Runtime. Every graph has one signature, whatever its method."""

import contextlib
import ctypes
import sys
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
import onnxruntime as ort

from beltsort.arrays import Floats
from beltsort.errors import ModelError
from beltsort.model.batches import Batches, Pair
from beltsort.model.folder import GRAPH, MEND, model_id, read_card, read_graph

Provider = Literal["auto", "cpu", "cuda"]

BATCH_SIZES = {"cpu": (1,), "cuda": (1, 4, 16)}
"""A CPU gains little from a batch, and a kernel run alone always rounds the same way."""
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_INPUTS = {"cube", "mask"}
_OUTPUTS = {"probabilities", "embedding", "novelty"}
_WARM_UP_SHAPES = ((1, 1, 1), (2, 16, 12), (1, 8, 9))
_FATAL_ONLY = 4


@dataclass(frozen=True, slots=True)
class Outputs:
    probabilities: Floats
    """(kernels, classes)"""
    embedding: Floats
    """(kernels, features)"""
    novelty: Floats
    """(kernels,)"""
    map: Floats | None = None
    """(kernels, lines, samples)"""


class Model:
    """A model folder, checked and ready to run. `provider` is where it really runs."""

    def __init__(self, folder: Path, provider: Provider = "auto", threads: int = 1) -> None:
        self.threads = threads
        """That share each kernel's work on a CPU, the caller's included."""
        self._path = folder / GRAPH
        self.card = read_card(folder)
        self.id = model_id(self.card)
        graph = read_graph(folder, self.card)
        try:
            self._start(graph, cuda=provider != "cpu" and _has_cuda())
        except ModelError:
            if provider != "auto":
                raise
            self._start(graph, cuda=False)  # A GPU that is full or too old fails only in use.
        if provider == "cuda" and self.provider != "cuda":
            raise ModelError(
                f"{folder} cannot run on CUDA here: install an NVIDIA driver, and the CUDA and "
                "cuDNN libraries that onnxruntime-gpu needs, or choose the provider `cpu`"
            )

    def at_threshold(self, reject: float | None) -> Self:
        """The same model with another reject threshold, which its id then ends with."""
        if reject is None:
            return self
        other, thresholds = copy(self), self.card.thresholds.model_copy(update={"reject": reject})
        other.card = self.card.model_copy(update={"thresholds": thresholds})
        other.id = f"{self.id}@{reject!r}"
        return other

    def run(self, cube: Floats, mask: Floats) -> Outputs:
        """Judge `cube` (kernels, lines, samples, bands), of whose bins `mask` (kernels, lines,
        samples) gives the share that each kernel covers."""
        return self._outputs(self._session.run, self._output_names, {"cube": cube, "mask": mask})

    def run_batch(self, kernels: Sequence[Pair]) -> Outputs:
        """Judge up to `batch_sizes[-1]` kernels, each a cube and a mask of its own size."""
        if self._batches is None:
            ((cube, mask),) = kernels
            return self.run(cube[None], mask[None])
        return self._outputs(self._batches.run, kernels)

    def warm_up(self) -> None:
        """Run made-up kernels, so that no real one pays for a first call, and check the answers."""
        ramp = np.linspace(0.3, 0.6, len(self.card.wavelengths_nm), dtype=np.float32)
        for shape in _WARM_UP_SHAPES:
            outputs = self.run(np.tile(ramp, (*shape, 1)), np.ones(shape, np.float32))
            if fault := _disagreement(outputs, shape, len(self.card.classes)):
                raise ModelError(f"{self._path} disagrees with its card, as {fault}: {MEND}")
        for size in self.batch_sizes:
            self.run_batch([(ramp[None, None], np.ones((1, 1), np.float32))] * size)

    def _outputs(self, run: Callable[..., list[Floats]], *inputs: object) -> Outputs:
        try:
            values = run(*inputs)
        except Exception as error:  # The runtime's errors share no narrower base.
            raise ModelError(f"{self._path} failed on a kernel ({error}): {MEND}") from error
        return Outputs(**dict(zip(self._output_names, values, strict=True)))

    def _start(self, graph: bytes, cuda: bool) -> None:
        if cuda:
            # The runtime does not look for libraries from pip by itself, and prints what it misses.
            with contextlib.redirect_stdout(None):
                ort.preload_dlls()
        self._session = self._open(graph, cuda)
        self._output_names = self._check_signature()
        self.provider: Provider = "cuda" if _CUDA in self._session.get_providers() else "cpu"
        self.batch_sizes = BATCH_SIZES[self.provider] if self.card.sampling.resized_to else (1,)
        batched = self.batch_sizes != (1,)
        self._batches = Batches(self._session, self.provider, self.batch_sizes) if batched else None
        self.warm_up()

    def _open(self, graph: bytes, cuda: bool) -> ort.InferenceSession:
        options = ort.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = self.threads, 1
        # One thread makes no pool. A pool's idle workers must not spin on the ejector's core.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # It keeps a plan for each shape, and shapes vary.
        options.log_severity_level = _FATAL_ONLY  # Errors are raised; the log would repeat them.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        # TF32, CUDA's default, keeps too few digits for the small differences between spectra.
        providers = [(_CUDA, {"use_tf32": "0"}), _CPU] if cuda else [_CPU]
        try:
            return ort.InferenceSession(graph, options, providers=providers, enable_fallback=0)
        except Exception as error:
            raise ModelError(f"{self._path} does not load ({error}): {MEND}") from error

    def _check_signature(self) -> list[str]:
        """The names of the graph's outputs."""
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        takes, gives = [port.name for port in inputs], [port.name for port in outputs]
        floats = all(port.type == "tensor(float)" for port in inputs + outputs)
        if set(takes) != _INPUTS or set(gives) - {"map"} != _OUTPUTS or not floats:
            raise ModelError(
                f"{self._path} has the wrong signature, {takes} to {gives}: export it with "
                f"float32 inputs {sorted(_INPUTS)} and outputs {sorted(_OUTPUTS)}"
            )
        return gives


def _has_cuda() -> bool:
    """Whether a driver sees a GPU. The runtime lists CUDA regardless, and is noisy without."""
    if _CUDA not in ort.get_available_providers():
        return False
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)


def _disagreement(outputs: Outputs, shape: tuple[int, int, int], classes: int) -> str | None:
    """What is wrong with the answer to kernels of a (kernels, lines, samples) shape."""
    kernels, probabilities = shape[0], outputs.probabilities
    if probabilities.shape != (kernels, classes):
        return f"`probabilities` has shape {probabilities.shape} for {classes} classes"
    if not ((probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1, atol=1e-3)):
        return "`probabilities` are not shares that add up to 1"
    if outputs.novelty.shape != (kernels,) or np.isnan(outputs.novelty).any():
        return "`novelty` is not one number for each kernel"
    if outputs.embedding.shape[:-1] != (kernels,):
        return "`embedding` is not one row for each kernel"
    if outputs.map is not None and outputs.map.shape != shape:
        return "`map` is not one number for each bin"
    return None
