"""The compiled loops check no index, so what comes from a file must be refused before them."""

import numpy as np
import pytest

from beltsort.errors import CaptureError
from beltsort.model.card import Sampling
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.exhibit import read_kernel, write_kernel
from beltsort.pipeline.npz import UNREADABLE
from beltsort.pipeline.overlay import FalseColour
from beltsort.pipeline.probe import Probe
from beltsort.pipeline.sampler import Sampler
from tests.pipeline.scenes import FULL_SCALE, WAVELENGTHS_NM, Painting


@pytest.fixture
def stored(tmp_path):
    scene = Painting()
    scene.oval(100, 70)
    [kernel] = scene.kernels()
    with (path := tmp_path / "kernel.npz").open("wb") as file:
        write_kernel(file, kernel)
    return path


def rewrite(path, name, change):
    with np.load(path) as before:
        arrays = dict(before)
    np.savez(path, **arrays | {name: change(arrays[name])})


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("mask", np.zeros_like),
        ("mask", np.ravel),
        ("counts", lambda counts: counts[:-1]),
        ("counts", lambda counts: counts[..., :-1]),
    ],
)
def test_a_kernel_whose_mask_does_not_fit_its_pixels_is_unreadable(stored, name, change):
    rewrite(stored, name, change)
    with pytest.raises(UNREADABLE, match="no mask that fits"):
        read_kernel(stored)


@pytest.mark.parametrize(
    ("name", "change"),
    [("corner", lambda corner: np.add(corner, (0, 40))), ("counts", lambda counts: counts[:, 1:])],
)
def test_a_kernel_is_not_read_under_the_references_of_another_camera(stored, name, change):
    rewrite(stored, name, change)
    kernel, calibration = read_kernel(stored), Painting().calibration()
    with pytest.raises(CaptureError, match="do not fit references of 16 and 96"):
        Sampler(calibration, WAVELENGTHS_NM, Sampling()).sample(kernel)
    with pytest.raises(CaptureError, match="do not fit references of 16 and 96"):
        FalseColour(calibration)(kernel.blocks[0].lines, kernel.left_sample)


def test_a_kernel_to_the_left_of_the_belt_is_unreadable(stored):
    rewrite(stored, "corner", np.negative)
    with pytest.raises(UNREADABLE, match="off the belt"):
        read_kernel(stored)


def test_the_probe_refuses_lines_that_end_early(stored):
    with pytest.raises(CaptureError, match="do not fit references of 16 and 96"):
        Probe(Painting().calibration(), WAVELENGTHS_NM)(read_kernel(stored).blocks[0].lines)


def test_references_with_fewer_bands_than_wavelengths_are_refused():
    scene = Painting()
    with pytest.raises(CaptureError, match="wavelengths"):
        Calibration(scene.dark[1:], scene.white[1:], WAVELENGTHS_NM, FULL_SCALE)
