"""The simulated FX17 in a process of its own, which writes down every line that it sends."""

import gc
import multiprocessing
from dataclasses import replace

import psutil

from beltsort.acquisition.sender import Sender
from beltsort.config import SimulatorSource
from beltsort.simulator.source import Simulator
from tests.benchmarks.soak.log import Log
from tests.daemon.rig import until

SPAWN = multiprocessing.get_context("spawn")
DROPPED_IN_EACH = 400
"""Lines. The share that is dropped comes first."""


class Camera:
    """One stream, on a belt of its own. Faults set the values of `knobs`."""

    def __init__(self, folder, endpoint, rate_hz, seed):
        # Without locks, which a frozen or killed camera would take with it.
        usual = {"running": 1, "lamp": 1, "dropped_share": 0, "copies": 1, "dropped": 0}
        self.knobs = {name: SPAWN.RawValue("d", value) for name, value in usual.items()}
        settings = SimulatorSource(line_rate_hz=rate_hz, seed=seed)
        self._child = SPAWN.Process(target=_send, args=(folder, endpoint, settings, self.knobs))
        self._child.start()
        self.process = psutil.Process(self._child.pid)

    def fall_silent(self):
        """Returns once the last line that was sent has been written down."""
        dropped = self.knobs["dropped"].value
        self.knobs["dropped_share"].value = 1
        until(lambda: self.knobs["dropped"].value > dropped)

    def end(self):
        """Says `end`, as a sender should."""
        self.knobs["running"].value = 0
        self._child.join(30)
        self.kill()

    def kill(self):
        self._child.kill()
        self._child.join()


def _send(folder, endpoint, settings, knobs):
    source, parent = _Tampered(settings, knobs, Log(folder, "camera")), psutil.Process().parent()
    source.sender = Sender(
        source, endpoint, None, lambda: knobs["running"].value and parent.is_running()
    )
    gc.freeze()
    source.sender.run()
    source.close_run()
    source.note("ended", exposures=source.exposed)


class _Tampered(Simulator):
    def __init__(self, settings, knobs, log):
        super().__init__(settings)
        self.sender, self.exposed = None, 0
        self._seed, self._knobs, self._log, self._run = settings.seed, knobs, log, range(0)

    def exposures(self):
        for exposed in super().exposures():
            if (lamp := self._knobs["lamp"].value) != self.staging.lamp:
                self.staging = replace(self.staging, lamp=lamp)
            if exposed:
                yield from self._tamper(exposed)
            else:
                yield None

    def _tamper(self, exposed):
        lines = range(exposed.first_line, exposed.first_line + len(exposed.lines))
        if lines.start % DROPPED_IN_EACH < self._knobs["dropped_share"].value * DROPPED_IN_EACH:
            self.close_run()
            self._knobs["dropped"].value += len(lines)
            yield None
            return
        if not self.exposed:
            start_ns = exposed.t_ns - lines.start * self.camera.period_ns
            self.note("stream", seed=self._seed, start_ns=start_ns)
        self.exposed, sent = lines.stop, self.sender.lines_sent
        try:
            yield from [exposed] * int(self._knobs["copies"].value)
        finally:  # After its last lines, the sender does not come back for more.
            if self.sender.lines_sent > sent:
                self._extend_run(lines)

    def _extend_run(self, lines):
        if lines.start != self._run.stop:
            self.close_run()
        self._run = range(self._run.start if self._run else lines.start, lines.stop)

    def close_run(self):
        """Writes down the unbroken run of lines that has just been sent."""
        if self._run:
            self.note("sent", start=self._run.start, stop=self._run.stop)
        self._run = range(0)

    def note(self, kind, **fields):
        self._log.note(kind, stream=self.sender.stream, **fields)
