"""A model of a few bands, on a stream that carries few more."""

import numpy as np
import pytest

from beltsort.model.card import Card, Sampling
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.regions import regions
from beltsort.pipeline.sampler import Sampler
from tests.model.graphs import CARD
from tests.pipeline.scenes import FULL_SCALE, WAVELENGTHS_NM, Painting, find

CAMERA_NM = tuple(1000 + 4.0 * band for band in range(100))


def card(bands, mask_bands):
    nm = [[CAMERA_NM[band] for band in own] for own in (bands, mask_bands)]
    changes = {"wavelengths_nm": nm[0], "finding": {"wavelengths_nm": nm[1]}}
    return Card(**CARD | changes, graph_sha256="0" * 64)


def test_regions_are_even_merged_and_hold_the_neighbours_that_repairs_and_the_mask_read():
    found = regions(CAMERA_NM, card([0, 21, 24, 99], [50, 71]))
    assert found == [range(2), range(20, 26), range(48, 52), range(70, 72), range(98, 100)]


def test_image_enhancement_needs_spare_rows():
    assert regions(CAMERA_NM, card([21], [31]), spoilt_rows=4) == [range(16, 36)]


def test_other_bands_are_not_read():
    scene = Painting()
    scene.oval(90, 40)
    raw = scene.raw()
    (kernel,) = find(scene.finder(), raw)
    sampler = Sampler(scene.calibration(), WAVELENGTHS_NM[1::5], Sampling())
    before = sampler.sample(kernel)
    raw[:, np.arange(16) % 5 != 1] = FULL_SCALE
    after = sampler.sample(kernel)
    assert not after.saturated
    assert np.array_equal(after.cube, before.cube)


@pytest.mark.parametrize(("band", "kept"), [(5, True), (7, False)])
def test_a_bad_element_is_never_interpolated_across_a_hole(band, kept):
    scene = Painting()
    spectrum = np.where(np.arange(16) < 8, 0.6, 0.3)
    scene.oval(90, 40, spectrum=spectrum)
    scene.white[band, 40] = scene.dark[band, 40]
    two_regions = (*CAMERA_NM[:8], *CAMERA_NM[60:68])
    calibration = Calibration(scene.dark, scene.white, two_regions, FULL_SCALE)
    (kernel,) = find(scene.finder(), scene.raw(noise=0))
    sample = Sampler(calibration, [two_regions[band]], Sampling(bin_px=1)).sample(kernel)
    assert sample.mask[:, 8].any() == kept
    np.testing.assert_allclose(sample.cube[sample.mask > 0], 0.6, atol=1e-3)
