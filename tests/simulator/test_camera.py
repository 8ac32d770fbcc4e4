import numpy as np
import pytest
from scipy import ndimage

from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from tests.simulator import difficulty


def reflectance(camera, first_line, count, wavelength_nm):
    """(lines, samples) in the band nearest a wavelength."""
    band = np.abs(np.subtract(camera.profile.wavelengths_nm, wavelength_nm)).argmin()
    dark, white = (lines(32)[:, band].mean(axis=0) for lines in (camera.dark, camera.white))
    return (camera.lines(first_line, count)[:, band] - dark) / (white - dark)


def flawless(**settings):
    return SimulatedCamera(Scene(bad_element_rate=0, glint_rate=0, **settings))


def test_a_line_depends_only_on_the_scene_and_its_number():
    scene = Scene(load=300, touching_rate=0.5, defect_rate=0.5)
    whole = SimulatedCamera(scene).lines(1600, 90)
    camera = SimulatedCamera(scene)
    for first, count in ((60, 30), (7, 1), (0, 7), (8, 52), (7, 2)):
        camera.white(1)
        assert np.array_equal(camera.lines(1600 + first, count), whole[first : first + count])
    assert not np.shares_memory(camera.lines(0, 1), camera.lines(0, 1))


def test_the_fx17_has_the_real_cameras_wavelengths(samples):
    with (samples / "tables" / "fx17-fabrics.csv").open() as table:
        real = [float(heading) for heading in table.readline().split(",")[3:]]
    assert flawless().profile.wavelengths_nm == pytest.approx(real, abs=0.03)


@pytest.mark.parametrize(
    ("name", "frame", "dark_counts", "peak_snr"),
    [("fx17", (224, 640), 200, 1000), ("n17e", (256, 320), 900, 500)],
)
def test_levels_and_shot_noise_follow_the_profile(name, frame, dark_counts, peak_snr):
    camera = flawless(camera=name)
    dark, white = camera.dark(64), camera.white(64)
    assert (white.shape, white.dtype) == ((64, *frame), np.uint16)
    assert dark.mean() == pytest.approx(dark_counts, rel=0.01)
    assert 0.8 < white.max() / camera.profile.full_scale < 0.9
    signal = white.mean(axis=0) - dark.mean(axis=0)
    assert signal[:, 0].mean() < 0.75 * signal[:, frame[1] // 2].mean()
    slope, floor = np.polyfit(signal.ravel(), white.var(axis=0, ddof=1).ravel(), 1)
    span = camera.profile.full_scale - dark_counts
    assert span / np.sqrt(floor + slope * span) == pytest.approx(peak_snr, rel=0.03)
    assert floor == pytest.approx(dark.var(axis=0, ddof=1).mean(), rel=0.05)


def test_noise_averages_out_along_every_axis_and_differs_by_seed():
    noise = flawless().dark(64).astype(np.float32)
    noise -= flawless(seed=1).dark(64)
    assert noise.std() == pytest.approx(2.5 * 2**0.5, rel=0.03)
    for axis in range(3):
        runs = np.moveaxis(noise, axis, -1).reshape(-1, 16)
        assert runs.mean(axis=1).std() == pytest.approx(noise.std() / 4, rel=0.03)


def test_bad_elements_are_dead_or_hot_and_come_in_clusters():
    camera = SimulatedCamera(Scene(bad_element_rate=0.005))
    dark, white = camera.dark(16).mean(axis=0), camera.white(16).mean(axis=0)
    hot = dark > 1000
    dead = (white - dark < 10) & ~hot
    assert np.array_equal(hot, camera.sensor.hot)
    assert np.array_equal(dead, camera.sensor.dead)
    assert 0.003 < (hot | dead).mean() <= 0.005
    assert np.bincount(ndimage.label(dead, np.ones((3, 3)))[0].ravel())[1:].max() > 10


@pytest.mark.parametrize(("belt", "sign"), [("dark", 1), ("bright", -1)])
@pytest.mark.parametrize("product", ["almonds", "coffee", "herbs"])
def test_kernels_show_where_the_truth_puts_them_with_mixed_edges(product, belt, sign):
    camera = flawless(product=product, belt=belt, foreign_rate=0)
    bare = reflectance(camera, 0, 100, 1100).mean()
    contrast = sign * (reflectance(camera, 100, 200, 1100) - bare)
    covered = np.zeros((400, 640), bool)
    for piece in camera.belt.pieces(100, 299):
        lines, samples = piece.mask.nonzero()
        covered[lines + piece.truth.first_line, samples + piece.truth.first_sample] = True
    inside = ndimage.binary_erosion(covered)[100:300]
    near = ndimage.maximum_filter(covered, 3)[100:300]
    assert contrast[inside].min() > 0.05
    assert np.abs(contrast[~near]).max() < 0.04
    assert 0.01 < contrast[near & ~covered[100:300]].mean() < contrast[inside].mean() / 4


def test_almonds_absorb_where_oil_and_water_do():
    camera = flawless(only="good")
    at = {nm: reflectance(camera, 200, 50, nm) for nm in (1100, 1208, 1300, 1450, 1620)}
    mean = {nm: picture[at[1100] > 0.4].mean() for nm, picture in at.items()}
    assert mean[1208] < 0.7 * min(mean[1100], mean[1300])
    assert mean[1450] < 0.7 * min(mean[1300], mean[1620])


def test_a_patch_shows_where_the_truth_puts_it():
    camera = flawless(only="patch", touching_rate=0)
    for piece in camera.belt.pieces(0, 200):
        truth = piece.truth
        oil, other = (
            reflectance(camera, truth.first_line, len(piece.mask), nm) for nm in (1208, 1080)
        )
        ratio = (oil / other)[:, truth.first_sample : truth.last_sample + 1]
        assert np.median(ratio[piece.patch]) > 1.08 * np.median(ratio[piece.mask & ~piece.patch])


def test_only_glints_saturate_the_sensor():
    assert flawless().lines(200, 100).max() < 4095
    glinting = SimulatedCamera(Scene(bad_element_rate=0, glint_rate=1)).lines(200, 100)
    assert glinting.max() == 4095
    assert 0.001 < (glinting == 4095).any(axis=1).mean() < 0.02


def test_a_mean_spectrum_misses_the_patches_that_the_oddest_bins_show():
    training = difficulty.draw(Scene(), difficulty.TRAINING, seed=1)
    test = difficulty.draw(Scene(), dict.fromkeys(difficulty.TRAINING, 200), seed=0)
    on_mean, with_bins = (difficulty.balanced(difficulty.errors(training, test, n)) for n in (1, 2))
    assert 0.15 < on_mean < 0.26
    assert 0.01 < with_bins < on_mean / 3
