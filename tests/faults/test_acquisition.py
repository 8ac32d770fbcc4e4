"""A daemon with its own acquisition process, which plays the simulated N17E."""

import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import pytest

from beltsort.simulator.belt import Belt
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from tests.daemon.rig import Served, until
from tests.faults.conveyor import RATE_HZ
from tests.faults.plant import TRAVEL_NS, Plant, wired

pytestmark = pytest.mark.live

SCENE = {"camera": "n17e", "load": 60, "defect_rate": 0.3, "touching_rate": 0}


@dataclass
class Simulated:
    """The belt as the verdicts' times date it. Between streams it runs on with the old scene."""

    line: Served
    streams: dict = field(default_factory=dict)
    truths: list = field(default_factory=lambda: Belt(Scene(**SCENE)).objects(0, 80 * RATE_HZ))

    def passages(self, since_ns=0):
        starts_ns, judged_to_ns = self._dates()
        for stream in starts_ns:
            self.streams.setdefault(stream, len(self.streams) * 10**6)
        ends_ns = [*starts_ns.values(), min(judged_to_ns, time.monotonic_ns() - TRAVEL_NS)][1:]
        for (stream, start_ns), end_ns in zip(starts_ns.items(), ends_ns, strict=True):
            for truth in self.truths:
                if since_ns <= (t_ns := start_ns + truth.centroid_line * 1e9 / RATE_HZ) < end_ns:
                    line = truth.centroid_line + self.streams[stream]
                    yield replace(truth, centroid_line=line), t_ns + TRAVEL_NS

    def _dates(self):
        """When each stream's line 0 was exposed, and when the newest verdict's last line was."""
        starts_ns, wall_ns = {}, datetime.now(UTC).timestamp() * 1e9 - time.monotonic_ns()
        exposed_ns = 0
        for verdict in self.line.everything("/v1/verdicts"):
            decided_ns = datetime.fromisoformat(verdict["time"]).timestamp() * 1e9 - wall_ns
            exposed_ns = decided_ns - verdict["latency_ms"] * 1e6
            t_ns = exposed_ns - verdict["last_line"] * 1e9 / RATE_HZ
            starts_ns[verdict["stream"]] = min(starts_ns.get(verdict["stream"], t_ns), t_ns)
        return starts_ns, exposed_ns


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    source = {"kind": "simulator", "line_rate_hz": RATE_HZ} | SCENE
    sections = {"source": source, "model": {"path": bundled("n17e")}}
    with wired(tmp_path_factory.mktemp("plant"), **sections) as (line, plc):
        running = Plant(line, plc, Simulated(line))
        running.begin()
        yield running


@pytest.mark.parametrize("harm", ["kill", "suspend"])
def test_acquisition_killed_or_frozen(plant, harm):
    with plant.fault() as outcome:
        process = plant.line.child("acquisition")
        getattr(process, harm)()
        until(lambda: not process.is_running())
    assert any(e["kind"] == "restart" and "acquisition" in e["detail"] for e in outcome.events)
    assert any("after stream" in event["detail"] for event in outcome.unseen)
