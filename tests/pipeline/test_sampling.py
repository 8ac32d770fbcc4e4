import numpy as np
import pytest

from beltsort.errors import CaptureError, ModelError
from beltsort.model.card import Sampling
from beltsort.pipeline.sampler import Sampler
from beltsort.pipeline.wavelengths import Resampler
from tests.pipeline.scenes import FULL_SCALE, KERNEL, WAVELENGTHS_NM, Painting, find


def sample_of(scene, raw=None, wavelengths_nm=WAVELENGTHS_NM, bin_px=4, block=10**9):
    (kernel,) = find(scene.finder(), scene.raw(noise=0) if raw is None else raw, block)
    return Sampler(scene.calibration(), wavelengths_nm, Sampling(bin_px=bin_px)).sample(kernel)


def assert_spectra(sample, expected):
    spectra = sample.cube[sample.mask > 0]
    np.testing.assert_allclose(spectra, np.broadcast_to(expected, spectra.shape), atol=1e-3)
    assert not sample.cube[sample.mask == 0].any()


@pytest.fixture
def scene():
    scene = Painting()
    scene.oval(90, 40)
    return scene


@pytest.mark.parametrize(("raw", "reflectance"), [(600, 0.5), (100, -0.125)])
def test_reflectance_is_raw_between_dark_and_white_and_does_not_wrap(raw, reflectance):
    scene = Painting()
    scene.white[:] = 1000
    lines = np.full((160, 16, 96), 280, np.uint16)
    lines[80:100, :, 30:50] = raw
    assert_spectra(sample_of(scene, lines), reflectance)


def test_each_element_has_its_own_dark_and_white(scene):
    rng = np.random.default_rng(0)
    scene.dark += rng.integers(-50, 50, scene.dark.shape)
    scene.white -= rng.integers(0, 1000, scene.dark.shape)
    assert_spectra(sample_of(scene), KERNEL)


def test_bins_hold_the_means_of_the_kernels_inner_pixels():
    scene = Painting()
    scene.reflectance[80:90, 30:41] = np.random.default_rng(0).uniform(0.5, 0.6, (10, 11, 16))
    inner = np.zeros((12, 12), bool)
    inner[1:9, 1:10] = True
    counts = inner.reshape(3, 4, 3, 4).sum(axis=(1, 3))
    sums = (scene.reflectance[80:92, 30:42] * inner[..., None]).reshape(3, 4, 3, 4, 16).sum((1, 3))
    sample = sample_of(scene)
    np.testing.assert_array_equal(sample.mask, counts / 16)
    np.testing.assert_allclose(sample.cube, sums / counts[..., None], atol=2e-4)


@pytest.mark.parametrize("block", [1, 3, 7, 50])
def test_the_cube_is_the_same_to_the_bit_for_any_block_size(scene, block):
    raw = scene.raw()
    assert np.array_equal(sample_of(scene, raw, block=block).cube, sample_of(scene, raw).cube)


@pytest.mark.parametrize("stuck_at", [200, FULL_SCALE])
@pytest.mark.parametrize("where", [np.s_[5, 40], np.s_[2:8, 38:44], np.s_[7, :]])
def test_bad_elements_are_repaired(scene, where, stuck_at):
    if stuck_at == FULL_SCALE and where == np.s_[7, :]:
        where = np.s_[7, 20:60]  # A whole band at full scale is an overexposed white.
    scene.dark[where] = scene.white[where] = stuck_at
    sample = sample_of(scene, bin_px=1)
    assert_spectra(sample, KERNEL)
    assert not sample.saturated


def test_a_dead_column_is_left_out(scene):
    scene.white[:, 40] = scene.dark[:, 40]
    sample = sample_of(scene, bin_px=1)
    assert_spectra(sample, KERNEL)
    assert not sample.mask[:, 8].any()


@pytest.mark.parametrize(("radius", "saturated"), [(1, False), (4, True)])
def test_a_small_glint_is_left_out_and_a_large_one_spoils_the_kernel(scene, radius, saturated):
    scene.oval(90, 40, (radius, radius), 2.0)
    sample = sample_of(scene)
    assert sample.saturated == saturated
    assert_spectra(sample, KERNEL)


@pytest.mark.parametrize(
    ("white", "cause"), [(200, "lamp was off"), (100, "swapped"), (FULL_SCALE, "saturated")]
)
def test_useless_references_are_refused(scene, white, cause):
    scene.white[:] = white
    with pytest.raises(CaptureError, match=cause):
        scene.calibration()


def test_the_models_wavelengths_are_matched_by_value(scene):
    wanted = (1130.0, 1200.0, 1411.5)
    scene.dark[2:6, 40] = scene.white[2:6, 40]  # Its repair leans on a band outside the model's.
    sample = sample_of(scene, wavelengths_nm=wanted)
    assert_spectra(sample, np.interp(wanted, WAVELENGTHS_NM, KERNEL))


@pytest.mark.parametrize("missing_nm", [990, 1050, 1130])
def test_a_camera_that_lacks_a_wavelength_is_refused(missing_nm):
    two_regions = (1000, 1004, 1008, 1100, 1104, 1108)
    Resampler(two_regions, (1002, 1109))
    with pytest.raises(ModelError, match=f"do not cover 1 .*{missing_nm}"):
        Resampler(two_regions, (1002, missing_nm))
