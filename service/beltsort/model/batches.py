"""Runs kernels of different sizes together, through buffers that stay on the device.

A GPU plans afresh for each new shape, so a batch is padded to one of a few. Only a graph that
resizes its kernels itself is blind to that padding.
"""

from collections.abc import Sequence

import numpy as np
import onnxruntime as ort

from beltsort.arrays import Floats

type Pair = tuple[Floats, Floats]
"""A kernel's cube, (lines, samples, bands), and mask, (lines, samples)."""

_SIDES = (32, 64)
"""In bins. A larger kernel is rare, and is given no lasting buffer."""


class Batches:
    def __init__(self, session: ort.InferenceSession, device: str, sizes: Sequence[int]) -> None:
        self._session, self._device, self._sizes = session, device, sizes
        self._slots: dict[tuple[int, ...], _Slot] = {}

    def run(self, kernels: Sequence[Pair]) -> list[Floats]:
        """The graph's outputs in its own order, each with a row for each kernel."""
        size = next(size for size in self._sizes if size >= len(kernels))
        longest = max(max(mask.shape) for _, mask in kernels)
        if side := next((side for side in _SIDES if side >= longest), None):
            inputs = _padded(kernels, (size, side, side))
            if (shape := inputs["mask"].shape) not in self._slots:
                self._slots[shape] = _Slot(self._session, self._device, inputs)
            outputs = self._slots[shape].run(inputs)
        else:
            lines, samples = np.max([mask.shape for _, mask in kernels], axis=0)
            outputs = self._session.run(None, _padded(kernels, (size, lines, samples)))
        return [output[: len(kernels)].copy() for output in outputs]


class _Slot:
    """The device's buffers for one shape."""

    def __init__(self, session: ort.InferenceSession, device: str, like: dict[str, Floats]) -> None:
        self._session, self._binding = session, session.io_binding()
        self._buffers = {
            name: ort.OrtValue.ortvalue_from_shape_and_type(array.shape, np.float32, device)
            for name, array in like.items()
        }
        for name, buffer in self._buffers.items():
            self._binding.bind_ortvalue_input(name, buffer)
        for port in session.get_outputs():
            self._binding.bind_output(port.name, device)

    def run(self, inputs: dict[str, Floats]) -> list[Floats]:
        for name, array in inputs.items():
            self._buffers[name].update_inplace(array)
        # The copies and the graph run on different streams.
        self._binding.synchronize_inputs()
        self._session.run_with_iobinding(self._binding)
        self._binding.synchronize_outputs()
        outputs: list[Floats] = self._binding.copy_outputs_to_cpu()
        return outputs


def _padded(kernels: Sequence[Pair], shape: tuple[int, int, int]) -> dict[str, Floats]:
    """Spare rows repeat a kernel, since an empty one would divide by nothing."""
    cubes = np.zeros((*shape, kernels[0][0].shape[2]), np.float32)
    masks = np.zeros(shape, np.float32)
    for row in range(len(masks)):
        cube, mask = kernels[row % len(kernels)]
        lines, samples = mask.shape
        cubes[row, :lines, :samples], masks[row, :lines, :samples] = cube, mask
    return {"cube": cubes, "mask": masks}
