from types import SimpleNamespace

import pytest

from beltsort.config import LineSettings, SimulatedManifold, Valves
from beltsort.ejection.actuator import Outputs
from beltsort.ejection.lanes import Lanes
from beltsort.simulator.belt import Belt
from beltsort.simulator.manifold import Manifold
from beltsort.simulator.scene import Scene

LINE = LineSettings(name="test", state_dir="unused", belt_speed_mm_s=500, field_of_view_mm=300)
MS, LINES = 10**6, 3000


def share_ejected(**settings):
    """A line each millisecond, and pulses at every bad kernel as these settings would give them."""
    belt = Belt(Scene(defect_rate=0.3, load=40))
    camera, metronome = (
        SimpleNamespace(samples=640, period_ns=MS),
        SimpleNamespace(t_ns=lambda _: 0),
    )
    simulator = SimpleNamespace(belt=belt, camera=camera, metronome=metronome, next_line=LINES)
    manifold = Manifold(simulator, SimulatedManifold(), LINE)
    told = Valves(**{"valves": 64, "distance_mm": 150, "valve_delay_ms": 2} | settings)
    lanes, truths = Lanes(told, 300), belt.objects(0, LINES)
    for line in range(0, LINES, 2):
        valves = 0
        for truth in truths:
            if truth.bad and truth.first_line <= line <= truth.last_line:
                valves |= lanes.covering(truth.first_sample, truth.last_sample, 640)
        t_ms = line + 2 * told.distance_mm - told.valve_delay_ms
        manifold.switch(t_ms * MS, Outputs(valves, ready=True))
    assert manifold.score.bad > 20
    return manifold.score.bad_ejected / manifold.score.bad


def test_the_right_settings_blow_off_every_bad_kernel():
    assert share_ejected() == 1


@pytest.mark.parametrize(
    "wrong", [{"distance_mm": 170}, {"reversed": True}, {"first_valve_mm": 20}, {"pitch_mm": 6}]
)
def test_wrong_settings_show_as_escapes(wrong):
    assert share_ejected(**wrong) < 0.5
