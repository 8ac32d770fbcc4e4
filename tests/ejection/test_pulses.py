import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltsort.ejection.pulses import Pulse, Pulses


def scheduled(*wanted):
    outcomes = []
    pulses = Pulses(0.5, lambda ticket, outcome: outcomes.append((ticket, outcome)))
    for ticket, (open_mm, close_mm, valves) in enumerate(wanted):
        pulses.add(Pulse(open_mm, close_mm, valves, ticket))
    return pulses, outcomes


def test_overlapping_pulses_merge():
    pulses, _ = scheduled((10, 20, 0b011), (15, 30, 0b110))
    assert [pulses.valves(mm) for mm in (9, 10, 15, 20, 30)] == [0, 0b011, 0b111, 0b110, 0]


@pytest.mark.parametrize(
    ("commanded_mm", "acknowledged_mm", "valves", "outcome"),
    [(10, 11, 1, "fired"), (14, 15, 1, "fired"), (10, 16, 1, "missed"), (16, 16, 0, "missed")],
)
def test_a_pulse_must_reach_its_kernels_centre(commanded_mm, acknowledged_mm, valves, outcome):
    pulses, outcomes = scheduled((10, 20, 1))
    assert pulses.valves(commanded_mm) == valves
    pulses.confirm(acknowledged_mm)
    assert outcomes == [(0, outcome)]


def test_a_reject_beside_the_manifold_is_missed():
    pulses, outcomes = scheduled((10, 20, 0))
    pulses.valves(10)
    assert outcomes == [(0, "missed")]


@given(
    st.lists(st.tuples(st.integers(0, 100), st.integers(0, 20))),
    st.lists(st.tuples(st.integers(0, 130), st.booleans())),
)
def test_each_reject_is_fired_missed_or_still_scheduled(kernels, steps):
    pulses, outcomes = scheduled(*((start, start + length, 1) for start, length in kernels))
    for nozzles_mm, acknowledged in sorted(steps):
        pulses.valves(nozzles_mm)
        if acknowledged:
            pulses.confirm(nozzles_mm)
        assert len(outcomes) + pulses.scheduled == len(kernels)
    pulses.cancel()
    assert sorted(ticket for ticket, _ in outcomes) == list(range(len(kernels)))
    assert pulses.valves(50) == 0
