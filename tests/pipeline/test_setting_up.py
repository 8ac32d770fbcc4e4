"""The focus figure, the disc's measure and the sieve, on simulated and painted lines."""

from itertools import pairwise

import numpy as np
import pytest

from beltsort.daemon.recording import MISSING
from beltsort.errors import CaptureError
from beltsort.model.card import Finding
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder
from beltsort.pipeline.focus import picture_of
from beltsort.pipeline.gauge import measure_discs
from beltsort.pipeline.sieve import Sieve, in_steps
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.outline import GAUGE_MM
from beltsort.simulator.scene import Scene

WAVELENGTHS_NM = tuple(range(1000, 1080, 10))
PLAIN = Calibration(np.zeros((8, 200)), np.full((8, 200), 1000), WAVELENGTHS_NM, 4095)
LINE, SAMPLE = np.ogrid[:260, :200]


def simulated(**scene):
    camera = SimulatedCamera(Scene(camera="n17e", **scene))
    dark, white = (take(8).mean(axis=0) for take in (camera.dark, camera.white))
    profile = camera.profile
    return camera, Calibration(dark, white, profile.wavelengths_nm, profile.full_scale)


def whole_kernels(lines, calibration):
    finder = Finder(calibration, Finding(), 1000)
    found = finder.push(0, lines).kernels + finder.finish().kernels
    return [kernel for kernel in found if not kernel.flaw]


def painted(shape):
    return np.repeat(np.where(shape, 500, 100).astype(np.uint16)[:, None], 8, axis=1)


def measure_painted(shape):
    return measure_discs(whole_kernels(painted(shape), PLAIN), PLAIN)


def radius(lines, samples, sample=100, tilt=0.0):
    """1 on the edge of an ellipse of these diameters."""
    along = LINE - 170
    return np.hypot(along / lines, (SAMPLE - sample + tilt * along) / samples) * 2


def test_sharpness_falls_with_blur_but_not_with_the_light():
    camera, _ = simulated(empty_lines=0)

    def peak(**staging):
        lines = camera.lines(100, 20, **staging)
        return max(picture_of(line, camera.profile.full_scale).sharpness or 0 for line in lines)

    peaks = [peak(blur_px=blur_px) for blur_px in (0, 1, 3)]
    assert all(blurred < 0.8 * sharper for sharper, blurred in pairwise(peaks))
    assert peak(light=0.5) == pytest.approx(peaks[0], rel=0.1)


def test_the_tile_gives_level_and_saturation_and_bad_elements_are_no_edge():
    camera, _ = simulated()
    usual, bright = (
        picture_of(camera.lines(0, 1, light, tile=True)[0], camera.profile.full_scale)
        for light in (1, 1.6)
    )
    assert usual.level == pytest.approx(0.8, abs=0.03)
    assert usual.saturated < 0.002
    assert bright.level == 1
    assert bright.saturated > 0.2
    assert picture_of(camera.lines(0, 1)[0], camera.profile.full_scale).sharpness is None


@pytest.mark.parametrize("belt", ["dark", "bright"])
def test_a_simulated_disc_gives_the_scale_within_one_percent(belt):
    camera, calibration = simulated(only="gauge", load=8, touching_rate=0, belt=belt, count=1)
    discs = whole_kernels(camera.lines(0, camera.belt.last_line + 10), calibration)
    diameter_px = GAUGE_MM / camera.profile.pixel_mm
    assert measure_discs(discs, calibration) == pytest.approx((diameter_px, diameter_px), rel=0.01)


def test_a_washer_on_a_slow_belt_is_measured_along_and_across_and_crumbs_are_ignored():
    washer = (radius(120, 60) < 1) & (radius(120, 60) > 0.1)
    assert measure_painted(washer | (radius(10, 10, 20) < 1)) == pytest.approx((120, 60), rel=0.01)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ((abs(LINE - 170) < 25) & (abs(SAMPLE - 100) < 25), "not round"),
        (abs(LINE - 170) + abs(SAMPLE - 100) < 35, "not round"),
        (radius(60, 40, tilt=0.4) < 1, "not round"),
        ((radius(50, 50, 50) < 1) | (radius(40, 40, 150) < 1), "different sizes"),
        (radius(16, 40) < 1, "use a larger one"),
    ],
)
def test_what_would_give_a_wrong_scale_is_refused(shape, words):
    with pytest.raises(CaptureError, match=words):
        measure_painted(shape)


def test_a_gap_in_a_recording_is_no_object_and_spoils_the_disc_that_it_cuts():
    lines = painted(radius(50, 50) < 1)
    lines[[100, 170]] = MISSING
    assert whole_kernels(lines, PLAIN) == []


def test_the_sieve_drops_empty_belt_and_keeps_every_kernel_as_it_was():
    camera, calibration = simulated(load=6, empty_lines=300, count=6)
    lines = camera.lines(0, camera.belt.last_line + 40)
    sieve = Sieve(Finder(calibration, Finding(), 256))
    sifted = [kept for step in in_steps(lines[:, None]) for kept in sieve.sift(step)]
    kept = np.concatenate([*sifted, *sieve.rest()])
    assert len(kept) < len(lines) / 2
    before, after = (
        [(one.place.centroid_sample, one.place.area_px) for one in whole_kernels(part, calibration)]
        for part in (lines, kept)
    )
    assert len(before) == 6
    np.testing.assert_allclose(after, before, rtol=0.02)
