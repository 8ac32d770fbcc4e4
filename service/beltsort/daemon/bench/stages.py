"""Where the time goes. The pipeline has no clock, so its parts are driven and timed from here."""

import contextlib
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import zmq

from beltsort import wire
from beltsort.acquisition.receiver import Receiver
from beltsort.acquisition.sender import Sender
from beltsort.acquisition.source import CATCH_UP, Exposed, most_lines_at_once
from beltsort.config import Config
from beltsort.daemon.bench.offstage import Offstage
from beltsort.daemon.bench.usage import Stage
from beltsort.daemon.inspection.keeper import Keeper
from beltsort.daemon.inspection.light import guarded_finder
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.daemon.inspection.shifts import Shifts
from beltsort.daemon.process import BEAT_MS
from beltsort.errors import ModelError
from beltsort.pipeline.judge import Judge, rule
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.sampler import Sampler
from beltsort.recipe import Setup
from beltsort.records.upkeep import Upkeep
from beltsort.records.writer import Writer

STAGES = ("copy", "receive", "mask", "split", "sample", "model", "evidence", "record")
_HELD_BYTES, _FEWEST_LINES, _MOST_LINES = 400 << 20, 400, 6000
"""Far more than the processor's caches hold, as a camera's lines are."""
_PATIENCE_MS = 5000


def time_stages(config: Config) -> dict[str, Stage]:
    """Processor time, in messages of the size that the config's line rate gives."""
    with (
        tempfile.TemporaryDirectory(prefix="beltsort-bench-", dir="/dev/shm") as run_dir,
        Writer(config.line.state_dir) as writer,
    ):
        desk = _Desk(config, writer, Path(run_dir))
        desk.work()  # This round compiles the loops and learns the belt.
        seconds, lines, kernels = desk.work()
    return {
        name: Stage(
            us_per_line=round(1e6 * seconds[name] / lines, 2),
            us_per_kernel=round(1e6 * seconds[name] / kernels, 1) if kernels else None,
            copies=round(seconds[name] / seconds["copy"], 2),
        )
        for name in STAGES
    }


class _Held:
    """A source whose lines are all in memory."""

    live = False

    def __init__(self, offstage: Offstage) -> None:
        camera = self.camera = offstage.camera
        count = min(max(_HELD_BYTES // camera.line_bytes, _FEWEST_LINES), _MOST_LINES)
        self.lines = np.empty((count, len(camera.wavelengths_nm), camera.samples), np.uint16)
        for line, block in offstage.blocks(count):
            self.lines[line : line + len(block)] = block
        self.at_once = most_lines_at_once(camera.line_rate_hz) // CATCH_UP

    def references(self) -> None: ...

    def exposures(self) -> Iterator[Exposed]:
        for line in range(0, len(self.lines), self.at_once):
            yield Exposed(line, 0, self.lines[line : line + self.at_once])


class _Desk:
    def __init__(self, config: Config, writer: Writer, run_dir: Path) -> None:
        offstage, loaded = Offstage(config), Loaded.of(Setup().under(config), config)
        if misfit := loaded.misfit(offstage.camera):
            raise ModelError(misfit)
        assert loaded.model
        self._model, self._calibration = loaded.model, offstage.calibration
        self._held, self._run_dir, card = _Held(offstage), run_dir, loaded.model.card
        shifts = Shifts(self._calibration, loaded)
        self._finder = guarded_finder(offstage.references, shifts, config.line, offstage.camera)
        self._sampler = Sampler(self._calibration, card.wavelengths_nm, card.sampling)
        self._judge = Judge(self._model, self._calibration)
        self._keeper = Keeper(config.records, run_dir)
        self._writer, self._upkeep = writer, Upkeep(writer.store, config, run_dir)
        # Time spent waiting for a GPU is no processor time.
        self._clock = time.process_time if self._model.provider == "cpu" else time.perf_counter
        self._seconds: dict[str, float] = {}
        self._lines_before = 0

    def work(self) -> tuple[dict[str, float], int, int]:
        """Goes through the held lines: each stage's seconds, and how many lines and kernels."""
        self._seconds = dict.fromkeys(STAGES, 0.0)
        self._copy()
        self._receive()
        kernels = self._inspect()
        self._lines_before += len(self._held.lines)
        return self._seconds, len(self._held.lines), kernels

    @contextlib.contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        start_s = self._clock()
        yield
        self._seconds[stage] += self._clock() - start_s

    def _copy(self) -> None:
        target = self._held.lines[: self._held.at_once].copy()
        with self._timing("copy"):
            for exposed in self._held.exposures():
                target[: len(exposed.lines)] = exposed.lines

    def _receive(self) -> None:
        """Both ends of the socket: the operating system's copies cannot be told apart."""
        endpoint = f"ipc://{self._run_dir}/lines"
        receiver = Receiver(context := zmq.Context(), endpoint, None)
        sender = Sender(self._held, endpoint, None, lambda: True)
        with self._timing("receive"):
            threading.Thread(target=sender.run, daemon=True).start()
            while arrival := receiver.receive(_PATIENCE_MS):
                if isinstance(wire.decode(arrival.parts).header, wire.End):
                    break
        context.destroy()

    def _inspect(self) -> int:
        """Masking is what a line costs when no kernel ends in it; splitting is what that adds."""
        beat_lines = self._held.camera.line_rate_hz * BEAT_MS / 1000
        counts, commit_line = Counter[str](), beat_lines
        for line, _, lines in self._held.exposures():
            start_s = self._clock()
            kernels = self._finder.push(self._lines_before + line, lines).kernels
            stage = "split" if kernels else "mask"
            self._seconds[stage] += self._clock() - start_s
            counts.update({stage: len(lines), "kernels": len(kernels)})
            for kernel in kernels:
                self._settle(kernel)
            if line >= commit_line:
                commit_line += beat_lines
                self._commit((self._lines_before + line) / self._held.camera.line_rate_hz)
        masking_s = self._seconds["mask"] / max(counts["mask"], 1) * counts["split"]
        masking_s = min(masking_s, self._seconds["split"])
        self._seconds["mask"] += masking_s
        self._seconds["split"] -= masking_s
        return counts["kernels"]

    def _settle(self, kernel: Kernel) -> None:
        if not kernel.flaw:
            with self._timing("sample"):
                sample = self._sampler.sample(kernel)
            with self._timing("model"):
                rule(self._model, sample.cube, sample.mask)
        verdict = replace(self._judge.judge(kernel), time=datetime.now(UTC))
        with self._timing("evidence"):
            self._keeper.offer(kernel, verdict, self._calibration)
            self._keeper.step()
        with self._timing("record"):
            self._writer.add(verdict)

    def _commit(self, now_s: float) -> None:
        with self._timing("record"):
            self._writer.commit()
        with self._timing("evidence"):
            self._upkeep.step(now_s)
