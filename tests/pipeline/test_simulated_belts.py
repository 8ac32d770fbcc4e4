import pytest

from beltsort.model.card import Finding
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from beltsort.simulator.score import score


def scored(scene, lines, block):
    camera = SimulatedCamera(scene)
    profile = camera.profile
    dark, white = camera.dark(20).mean(axis=0), camera.white(20).mean(axis=0)
    calibration = Calibration(dark, white, profile.wavelengths_nm, profile.full_scale)
    finder = Finder(calibration, Finding(), max_lines=223)
    places = []
    for line in range(0, lines, block):
        found = finder.push(line, camera.lines(line, min(block, lines - line)))
        assert not found.unseen
        places += [kernel.place for kernel in found.kernels]
    places += [kernel.place for kernel in finder.finish().kernels]
    return score(places, camera.belt.objects(0, lines - 1))


@pytest.mark.parametrize(("seed", "block", "empty_lines"), [(21, 1, 0), (22, 7, 128), (23, 200, 0)])
def test_each_object_of_the_reference_load_is_found_once(seed, block, empty_lines):
    result = scored(Scene(seed=seed, empty_lines=empty_lines), 14_000, block)
    assert len(result.once) >= 0.99 * result.objects
    assert len(result.missed) <= 0.001 * result.objects
    assert not result.spurious


@pytest.mark.parametrize(
    "changes",
    [
        {"belt": "bright"},
        {"camera": "n17e"},
        {"product": "coffee", "load": 1500},
        {"product": "herbs"},
        {"touching_rate": 0.8},
        {"load": 330},
    ],
    ids=str,
)
def test_other_loads_are_found_from_a_covered_start(changes):
    result = scored(Scene(seed=24, empty_lines=0, **changes), 2000, 32)
    assert len(result.once) >= 0.96 * result.objects
