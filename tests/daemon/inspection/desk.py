"""An `Inspection` with a clock that only the test moves, and a sender in front of it."""

import json

import numpy as np

from beltsort.acquisition.receiver import Arrival
from beltsort.config import Config
from beltsort.daemon.inspection.inspection import Inspection
from beltsort.daemon.inspection.keeper import Keeper
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.ejection.account import Account
from beltsort.model.pace import Pace
from beltsort.recipe import Setup
from tests.pipeline.scenes import FULL_SCALE, KERNEL, WAVELENGTHS_NM, Painting

RATE_HZ, PERIOD_NS, SECOND_NS = 200, 5_000_000, 10**9
BUDGET_NS = 2 * SECOND_NS


def product(lines=600, belt=0.1, samples=96):
    """A good and a bad kernel in every 60 lines."""
    scene = Painting(lines, samples, belt)
    for line in range(30, lines - 40, 60):
        scene.oval(line, samples // 4)
        scene.oval(line + 20, 2 * samples // 3, spectrum=KERNEL[::-1])
    return scene


def lit(scene, light):
    """Raw lines under a lamp of this brightness: a number, or (lines,), or (lines, samples)."""
    light = np.asarray(light, float)
    dimmed = Painting(*scene.reflectance.shape[:2])
    dimmed.reflectance = scene.reflectance * light.reshape(light.shape + (1,) * (3 - light.ndim))
    return dimmed.raw()


class Desk:
    def __init__(self, state_dir, model, valves=False, **line):
        usual = {"name": "a", "state_dir": state_dir, "belt_speed_mm_s": 100, "kernels_per_s": 1}
        settings = {"line": usual | {"field_of_view_mm": 96} | line, "source": {"kind": "external"}}
        if valves:
            settings["actuator"] = {"kind": "modbus", "host": "-", "valves": 8, "distance_mm": 200}
        self.now_ns, self.stream, self.next_line = 1000 * SECOND_NS, "first", 0
        self.verdicts, self.spans, self.faults, self.account = [], [], (), Account()
        config = Config.model_validate(settings)
        loaded = Loaded(Setup(), config, model, model and Pace.of(model))
        self.keeper = Keeper(config.records, config.line.state_dir)
        self.inspection = Inspection(loaded, self.keeper, lambda: self.now_ns)

    @property
    def status(self):
        return self.inspection.status()

    @property
    def alarms(self):
        return [alarm.code for alarm in self.inspection.alarms()]

    @property
    def unseen(self):
        spans = [span for span in self.spans if not span.judged]
        return {line for span in spans for line in range(span.start.line, span.stop.line)}

    def deliver(self, *parts):
        self.inspection.take(Arrival([memoryview(part) for part in parts], self.now_ns))
        self.collect()

    def collect(self):
        for report in self.inspection.reports():
            self.verdicts += [sighting.verdict for sighting in report.sightings]
            self.spans += report.spans
            for span in report.spans:
                self.account.add_span(span)
            self.faults = report.faults

    def send(self, kind, pixels=(), **fields):
        header = {"v": 1, "type": kind, "stream": self.stream} | fields
        self.deliver(json.dumps(header).encode(), np.array(pixels, "<u2").tobytes())

    def hello(self, samples=96, **changes):
        camera = {"camera": "painted", "wavelengths_nm": WAVELENGTHS_NM, "full_scale": FULL_SCALE}
        timing = {"line_rate_hz": RATE_HZ, "exposure_ms": 1, "t_ns": self.now_ns}
        self.send("hello", samples=samples, **camera | timing | changes)

    def start(self, stream="first", samples=96, references=True, **changes):
        self.stream, self.next_line = stream, 0
        self.hello(samples, **changes)
        if references:
            scene = Painting(1, samples)
            self.send("dark", scene.dark, lines=1)
            self.send("white", scene.white, lines=1)
        return self

    def lines(self, raw, block=8, age_ns=0):
        """They arrive as the last of each block is exposed, or so much later."""
        for offset in range(0, len(raw), block):
            lines, t_ns = raw[offset : offset + block], self.now_ns - age_ns
            self.now_ns += len(lines) * PERIOD_NS
            if not age_ns:
                self.inspection.wait()
            self.send("lines", lines, first_line=self.next_line, lines=len(lines), t_ns=t_ns)
            self.next_line += len(lines)

    def skip(self, lines):
        self.next_line += lines
        self.now_ns += lines * PERIOD_NS

    def pause(self, seconds):
        self.now_ns += round(seconds * SECOND_NS)
        self.inspection.wait()
        self.collect()

    def end(self):
        self.send("end", lines=self.next_line)
