import pytest

from beltsort.ejection.pulses import Pulse, Pulses


def scheduled(*wanted):
    outcomes = []
    pulses = Pulses(lambda ticket, outcome: outcomes.append((ticket, outcome)))
    for ticket, (open_mm, close_mm, valves) in enumerate(wanted):
        pulses.add(Pulse(open_mm, (open_mm + close_mm) / 2, close_mm, valves, ticket))
    return pulses, outcomes


def valves_at(pulses, nozzles_mm, shortest_mm=0.5):
    pulses.launch(nozzles_mm, 0, shortest_mm)
    return pulses.valves(nozzles_mm)


def test_overlapping_pulses_merge():
    pulses, _ = scheduled((10, 20, 0b011), (15, 30, 0b110))
    assert [valves_at(pulses, mm) for mm in (9, 10, 15, 20, 30)] == [0, 0b011, 0b111, 0b110, 0]


def test_a_short_pulse_is_lengthened():
    pulses, _ = scheduled((10, 11, 1))
    assert [valves_at(pulses, mm, shortest_mm=4) for mm in (10, 13.9, 14)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("commanded_mm", "acknowledged_mm", "valves", "outcome"),
    [(10, 11, 1, "fired"), (14, 15, 1, "fired"), (10, 16, 1, "missed"), (16, 16, 0, "missed")],
)
def test_a_pulse_must_reach_its_kernels_centre(commanded_mm, acknowledged_mm, valves, outcome):
    pulses, outcomes = scheduled((10, 20, 1))
    assert valves_at(pulses, commanded_mm) == valves
    pulses.confirm(acknowledged_mm)
    assert outcomes == [(0, outcome)]


def test_a_reject_beside_the_manifold_is_missed():
    pulses, outcomes = scheduled((10, 20, 0))
    valves_at(pulses, 10)
    assert outcomes == [(0, "missed")]
