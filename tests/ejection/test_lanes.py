import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltsort.config import Valves
from beltsort.ejection.lanes import Lanes


@given(st.integers(1, 256), st.integers(1, 1024), st.floats(10, 3000))
def test_by_default_the_valves_share_the_samples_evenly(valves, samples, field_of_view_mm):
    lanes = Lanes(Valves(valves=valves, distance_mm=150), field_of_view_mm)
    for sample in range(samples):
        assert lanes.covering(sample, sample, samples) == 1 << sample * valves // samples


@pytest.mark.parametrize(
    ("settings", "first", "last", "expected"),
    [
        ({}, 9, 20, 0b00000111),
        ({"reversed": True}, 9, 20, 0b11100000),
        ({"first_valve_mm": 20, "pitch_mm": 5}, 15, 26, 0b00000011),
        ({"first_valve_mm": 20, "pitch_mm": 5}, 0, 19, 0),
        ({"first_valve_mm": 20, "pitch_mm": 5}, 60, 79, 0),
    ],
)
def test_a_box_opens_every_valve_that_it_touches(settings, first, last, expected):
    lanes = Lanes(Valves(valves=8, distance_mm=150, **settings), 80)
    assert lanes.covering(first, last, 80) == expected
