"""Simulated valves over the simulated belt, which keep the score of what they really blow off."""

import math
from dataclasses import replace

from beltsort.config import LineSettings, SimulatedManifold
from beltsort.ejection.actuator import Outputs
from beltsort.simulator.source import Simulator
from beltsort.simulator.truth import Truth
from beltsort.status import SimulatorScore


class Manifold:
    """An object is blown off if the valve over its centre is open as that passes.

    What passes while `ready` is down is diverted, and is not scored. It has its own geometry,
    so wrong settings for the ejector show as escapes.
    """

    def __init__(self, simulator: Simulator, valves: SimulatedManifold, line: LineSettings) -> None:
        self.score = SimulatorScore()
        self._simulator, self._valves = simulator, valves
        self._mm_per_sample = line.field_of_view_mm / simulator.camera.samples
        self._pitch_mm = valves.pitch_mm or line.field_of_view_mm / valves.valves
        travel_ns = valves.distance_mm / line.belt_speed_mm_s * 1e9
        self._lag_ns = travel_ns - valves.valve_delay_ms * 1e6
        self._outputs, self._since_line = Outputs(), 0.0

    def switch(self, t_ns: int, outputs: Outputs) -> None:
        """Scores what passed under the outputs that held until now."""
        simulator = self._simulator
        if not simulator.metronome:
            return
        line = (t_ns - self._lag_ns - simulator.metronome.t_ns(0)) / simulator.camera.period_ns
        line = min(max(line, self._since_line), simulator.next_line)
        if self._outputs.ready:
            for truth in simulator.belt.objects(int(self._since_line), int(line)):
                if self._since_line <= truth.centroid_line < line:
                    self._count(truth)
        self._outputs, self._since_line = outputs, line

    def _count(self, truth: Truth) -> None:
        valves, score = self._valves, self.score
        across_mm = truth.centroid_sample * self._mm_per_sample - valves.first_valve_mm
        lane = math.floor(across_mm / self._pitch_mm)
        valve = valves.valves - 1 - lane if valves.reversed else lane
        hit = 0 <= valve < valves.valves and self._outputs.valves >> valve & 1
        if truth.bad:
            self.score = replace(score, bad=score.bad + 1, bad_ejected=score.bad_ejected + hit)
        else:
            self.score = replace(score, good=score.good + 1, good_ejected=score.good_ejected + hit)
