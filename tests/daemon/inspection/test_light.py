"""A blind camera never looks like an empty belt."""

import numpy as np
import pytest

from beltsort.captures.capture import open_capture
from beltsort.model.card import Finding
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder
from beltsort.pipeline.guarded import GuardedFinder
from beltsort.pipeline.lookout import Limits, Lookout
from beltsort.pipeline.offline import find_kernels
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from tests.daemon.inspection.desk import RATE_HZ, lit, product
from tests.pipeline.scenes import Painting, centres, find

any_belt = pytest.mark.parametrize("belt", [0.03, 0.1, 0.85])


def recovers(line, belt):
    """Within 2 s of the light, and then judges rightly."""
    line.lines(lit(product(2 * RATE_HZ, belt), 1))
    assert not line.faults
    assert not line.alarms
    line.verdicts.clear()
    line.lines(lit(product(200, belt), 1))
    return [verdict.decision for verdict in line.verdicts] == ["accept", "reject"] * 3


@any_belt
@pytest.mark.parametrize("block", [1, 37, 300])
def test_a_lamp_that_dies_leaves_unseen_belt_and_no_verdicts(desk, belt, block):
    line = desk().start()
    line.lines(lit(product(600, belt), np.arange(600) < 250), block)
    assert "no light" in line.faults[0]
    assert line.alarms == ["blind"]
    assert line.unseen == set(range(250, 600))
    assert [verdict.reason for verdict in line.verdicts] == ["model"] * 8
    assert recovers(line, belt)


@any_belt
def test_a_stream_that_starts_blind_is_never_judged(desk, belt):
    line = desk().start()
    line.lines(lit(product(600, belt), 0))
    assert "no light" in line.faults[0]
    assert (line.account.lines_inspected, line.account.lines_lost) == (0, 600)
    assert recovers(line, belt)


@any_belt
def test_a_lamp_that_warms_up_slowly_sets_no_yardstick_until_it_is_steady(desk, belt):
    line = desk().start()
    line.lines(lit(product(1200, belt), np.linspace(-0.2, 1, 1200).clip(0)), 32)
    assert not line.verdicts
    assert recovers(line, belt)


@any_belt
@pytest.mark.parametrize("samples", [96, 24], ids=["everywhere", "at one side"])
def test_a_fading_lamp_raises_an_alarm_and_later_stops_the_line(desk, belt, samples):
    light = np.ones((4000, 96))
    light[:, :samples] = np.linspace(1, 0.5, 4000)[:, None]
    raw, line = lit(Painting(4000, belt=belt), light), desk().start()
    line.lines(raw[:1800], 50)
    assert (line.faults, line.alarms) == ((), ["lamp_drift"])
    line.lines(raw[1800:], 50)
    assert "too dark" in line.faults[0]
    assert line.unseen >= set(range(2700, 4000))
    assert recovers(line, belt)


@any_belt
def test_a_lamp_at_half_stops_the_line_also_after_a_restart(desk, belt):
    line = desk().start()
    line.lines(lit(product(800, belt), np.where(np.arange(800) < 250, 1, 0.5)))
    assert "too dark" in line.faults[0]
    restarted = desk().start("second")
    restarted.lines(lit(product(600, belt), 0.5))
    assert "too dark" in restarted.faults[0]
    assert (restarted.verdicts, restarted.account.lines_inspected) == ([], 0)
    assert recovers(restarted, belt)


@any_belt
@pytest.mark.parametrize("first_line", [0, 250])
def test_the_white_tile_is_neither_belt_nor_product(desk, belt, first_line):
    scene, line = product(600, belt), desk().start()
    scene.reflectance[first_line:] = 1
    line.lines(scene.raw())
    assert "tile" in line.faults[0]
    assert line.unseen == set(range(first_line, 600))
    assert all(verdict.last_line < first_line for verdict in line.verdicts)
    assert recovers(line, belt)


def test_the_tile_under_a_brighter_lamp_does_not_become_the_belt(desk):
    line = desk().start()
    line.lines(lit(Painting(900, belt=1), np.where(np.arange(900) < 200, 1, 1.2)))
    assert "tile" in line.faults[0]
    assert recovers(line, 0.1)


@pytest.mark.parametrize("lines", [5, 55])
def test_a_tile_that_is_taken_away_as_the_stream_starts_is_unseen(desk, lines):
    scene, line = product(600), desk().start()
    scene.reflectance[:lines] = 1
    line.lines(scene.raw())
    assert line.unseen >= set(range(lines))
    assert recovers(line, 0.1)


def test_real_beans_on_a_tray_as_white_as_the_tile_are_all_found(samples):
    capture = open_capture(samples / "coffee")
    calibration = Calibration.of(capture)
    lookout = Lookout(calibration, Limits(0.25, 256, 100), None, keep=lambda _: None)
    finder = GuardedFinder(lambda: Finder(calibration, Finding(), 256), lookout)
    found = find(finder, np.concatenate(list(capture.blocks(64))))
    assert centres(found) == centres(find_kernels(capture))


def test_a_few_black_lines_are_unseen_but_no_fault(desk):
    line, light = desk().start(), np.ones(400)
    light[190:194] = 0
    raw = lit(product(400, belt=0.03), light)
    line.lines(raw[:200], 1)
    assert not line.faults
    line.lines(raw[200:], 1)
    assert line.unseen == set(range(190, 194))


@pytest.mark.parametrize(("belt", "width"), [(0.1, 96), (0.85, 50)])
def test_an_endless_object_is_oversize_and_no_fault_of_the_lamp(desk, belt, width):
    scene, line = Painting(1200, belt=belt), desk().start()
    scene.reflectance[200:, :width] = np.linspace(0.6, 0.35, 16)
    line.lines(scene.raw())
    assert (line.faults, line.unseen) == ((), set())
    assert {verdict.reason for verdict in line.verdicts} == {"oversize"}


@pytest.mark.parametrize("belt", ["dark", "bright"])
def test_a_crowded_simulated_belt_is_no_fault_and_its_dimmed_lamp_is(desk, belt):
    camera = SimulatedCamera(Scene(camera="n17e", belt=belt, load=320, empty_lines=0))
    profile = camera.profile
    hello = {"wavelengths_nm": profile.wavelengths_nm, "full_scale": profile.full_scale}
    line = desk().start(samples=profile.samples, references=False, **hello)
    line.send("dark", camera.dark(8), lines=8)
    line.send("white", camera.white(8), lines=8)
    for light, faulty in [(1, False), (0.5, True), (1, False)]:
        for _ in range(8):
            line.lines(camera.lines(line.next_line, 50, light), 50)
        assert bool(line.faults) == bool(line.alarms) == faulty
