from itertools import pairwise

import numpy as np
import pytest

from beltsort.config import SimulatorSource
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.outline import GAUGE_MM
from beltsort.simulator.scene import Scene
from beltsort.simulator.source import Simulator


def simulator(**settings):
    return Simulator(SimulatorSource(camera="n17e", **settings))


def staged_at(line, source, **changes):
    source.next_line = line
    source.stage(changes)
    return source.staging.fed_from_line


def test_a_change_of_feed_leaves_what_was_seen_and_begins_behind_it():
    source = simulator()
    seen = source.belt.objects(0, 1500)
    starts = [
        staged_at(line, source, feed=feed)
        for line, feed in ((1500, "damp"), (1900, "empty"), (2300, "patch"))
    ]
    assert source.belt.objects(0, 1500) == seen
    truths = source.belt.objects(0, 3000)
    assert len({truth.id for truth in truths}) == len(truths)
    fed = [
        {truth.label for truth in truths if truth.last_line >= start and truth.first_line < stop}
        for start, stop in pairwise([*starts, 3000])
    ]
    assert fed == [{"damp"}, set(), {"patch"}]


def test_a_feed_that_is_changed_again_at_once_is_never_seen():
    source = simulator()
    starts = {staged_at(600, source, feed=feed) for feed in ("stale", "foreign") * 50}
    [start] = starts
    assert {truth.label for truth in source.belt.objects(start, 1500)} == {"foreign"}
    assert source.belt.objects(0, 600) == simulator().belt.objects(0, 600)


def test_extras_join_the_mix_and_leave_it_again():
    source = simulator()
    start = staged_at(200, source, extra_foreign=0.3, extra_damp=0.3)
    labels = [truth.label for truth in source.belt.objects(start, 4000)]
    assert labels.count("foreign") / len(labels) == pytest.approx(0.31, abs=0.06)
    assert labels.count("damp") / len(labels) == pytest.approx(0.21, abs=0.06)
    start = staged_at(4000, source, extra_foreign=0, extra_damp=0)
    assert "damp" not in {truth.label for truth in source.belt.objects(start, 6000)}


def test_the_lamp_leaves_the_feed_alone():
    source = simulator()
    assert staged_at(500, source, lamp=0.5) == 0
    assert source.belt.objects(0, 1000) == simulator().belt.objects(0, 1000)


def test_the_gauge_is_a_disc_of_its_stated_size():
    gauges = simulator(feed="gauge").belt.objects(0, 1000)
    assert len(gauges) > 2
    for gauge in gauges:
        lines = gauge.last_line - gauge.first_line + 1
        samples = gauge.last_sample - gauge.first_sample + 1
        assert np.array([lines, samples]) == pytest.approx(GAUGE_MM * 320 / 300, abs=1)


@pytest.mark.parametrize(("drop", "first_sent"), [(0, [0]), (0.05, [2]), (1, [])])
def test_the_first_lines_of_a_second_are_dropped(drop, first_sent):
    source = simulator(line_rate_hz=40, lines=8)
    source.stage({"drop": drop})
    assert [exposed.first_line for exposed in source.exposures() if exposed][:1] == first_sent


def test_defocus_softens_edges_and_keeps_the_light():
    camera = SimulatedCamera(Scene(camera="n17e", bad_element_rate=0, empty_lines=0))
    sharp, blurred = (camera.lines(0, 40, blur_px=px).mean(axis=1) for px in (0, 4))
    assert abs(np.diff(blurred)).max() < 0.4 * abs(np.diff(sharp)).max()
    assert blurred.mean() == pytest.approx(sharp.mean(), rel=0.01)
