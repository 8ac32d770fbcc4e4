"""A daemon whose camera is triggered by the belt, which changes speed and stops."""

import time

import numpy as np
import pytest

from tests.faults.conveyor import MM_PER_LINE
from tests.faults.plant import running_plant

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with running_plant(tmp_path_factory.mktemp("plant"), mm_per_count=MM_PER_LINE) as running:
        yield running


def ramp(belt, speed, seconds):
    for step in np.linspace(belt.speed, speed, 20):
        belt.speed = step
        time.sleep(seconds / 20)


def test_belt_slowed_stopped_with_rejects_in_flight_and_restarted(plant):
    with plant.fault() as outcome:
        ramp(plant.belt, 0.4, 0.7)
        ramp(plant.belt, 1, 0.5)
        plant.wait_for_rejects_in_flight()
        plant.belt.speed = 0
        time.sleep(2)
        plant.wait_for_reason("the encoder shows no movement")
        status = plant.status()
        assert not plant.plc.written[-1].valves
        plant.belt.speed = 1
    assert "camera" not in outcome.reasons
    assert status["ejector"]["scheduled"]
    assert "fired" in [verdict["ejection"] for verdict in outcome.verdicts]


def test_camera_silent_while_the_belt_runs_on(plant):
    plant.wait_for_rejects_in_flight()
    with plant.fault() as outcome:
        plant.belt.silent = True
        plant.wait_for_reason("the camera is sending no lines")
        plant.belt.silent = False
    assert outcome.unseen
