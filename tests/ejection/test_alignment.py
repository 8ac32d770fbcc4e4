import tomllib

import pytest

from beltsort.config import Valves
from beltsort.ejection.actuator import numbers
from beltsort.ejection.alignment import Trial, advice
from beltsort.ejection.lanes import Lanes

PLACES_MM = 40, 150, 260


def under(across_mm, **settings):
    lanes = Lanes(Valves(valves=64, distance_mm=1, **settings), 300)
    return numbers(lanes.covering(across_mm, across_mm, 300))[0]


@pytest.mark.parametrize(
    "real", [{"reversed": True}, {"first_valve_mm": 20}, {"pitch_mm": 4, "first_valve_mm": 15}]
)
def test_the_advised_settings_lie_within_a_valve_of_the_real_ones(real):
    trials = [Trial(mm, (under(mm),), under(mm, **real)) for mm in PLACES_MM]
    advised = tomllib.loads("\n".join(advice(trials, 64, 300)[1:]))
    assert all(abs(under(mm, **advised) - under(mm, **real)) <= 1 for mm in range(40, 260, 7))


@pytest.mark.parametrize(
    ("trials", "words"),
    [
        ([Trial(mm, (under(mm),), under(mm)) for mm in PLACES_MM], "wrong time"),
        ([Trial(mm, (under(mm),), None) for mm in (140, 150, 160)], "too close"),
        (
            [Trial(mm, (under(mm),), mm % 100 // 10 * (mm % 3) * 5) for mm in (41, 150, 260)],
            "wiring",
        ),
    ],
)
def test_what_is_not_confirmed_is_explained(trials, words):
    assert words in advice(trials, 64, 300)[0]
