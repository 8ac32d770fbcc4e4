"""Runs the line through its faults, and writes down what happens. It judges nothing."""

import contextlib
import os
import random
import threading
import time

import httpx
import psutil

from beltsort.config import load_config
from beltsort.daemon.rundir import RunDir
from beltsort_models import bundled
from tests.benchmarks.soak.cabinet import Cabinet
from tests.benchmarks.soak.camera import Camera
from tests.benchmarks.soak.faults import FAULTS, ROLES, dealt
from tests.benchmarks.soak.log import Log
from tests.benchmarks.valves import DELAY_MS, DISTANCE_LINES, MM_PER_LINE
from tests.daemon.rig import Served, until, write_config
from tests.ejection.plc import INPUTS, free_port

PROCESSES = *ROLES, "supervisor", "camera", "plc", "rig"
PATIENCE_S = 120
SCRAPE_S, SCRAPES_PER_WEIGHING = 1, 5


def soak(folder, minutes, seed, rate_hz, every_s, chosen):
    """No process is replaced in the second half, so that a leak has time to show."""
    rng, faults = random.Random(seed), [one for one in FAULTS if chosen in one.name]
    with Cabinet(folder) as plc, Served(_configure(folder, plc, rate_hz)) as line:
        with Rig(folder, line, plc, rate_hz, seed) as rig:
            rig.endure(faults, minutes * 30, every_s, rng)
            rig.log.note("spared")
            rig.endure([one for one in faults if not one.replaces], minutes * 30, every_s, rng)
        rig.note_final_counts()


def _configure(folder, plc, rate_hz):
    timing = {"distance_mm": DISTANCE_LINES * MM_PER_LINE, "valve_delay_ms": DELAY_MS}
    return write_config(
        folder,
        line={"belt_speed_mm_s": rate_hz * MM_PER_LINE, "field_of_view_mm": 300},
        model={"path": bundled("fx17")},
        actuator=plc.settings | INPUTS | timing,
        records={"evidence_mb": 200},  # Soon full, so that old evidence is dropped for long.
        api={"port": free_port()},  # A new API process must come up at the same one.
    )


class Rig:
    def __init__(self, folder, line, plc, rate_hz, seed):
        self.line, self.plc, self.log = line, plc, Log(folder, "rig")
        self._folder, self._rate_hz, self._belts = folder, rate_hz, random.Random(seed)
        self._run_dir, self._done = RunDir(load_config(line.config)), threading.Event()
        self._scraper = threading.Thread(target=self._scrape)
        self._start_s = time.monotonic()
        self.log.note("run", rate_hz=rate_hz, seed=seed)

    def __enter__(self):
        self.line.http.put("/v1/mode", json={"mode": "sort"}).raise_for_status()
        self.start_camera()
        self._scraper.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._scraper.join()
        self.camera.end()

    def start_camera(self):
        seed = self._belts.getrandbits(32)
        self.camera = Camera(self._folder, self.line.endpoint, self._rate_hz, seed)

    def process(self, name):
        others = {"supervisor": self.line, "camera": self.camera, "plc": self.plc}
        if name in ROLES:
            return self.line.child(name)
        return others[name].process if name in others else psutil.Process()

    def endure(self, faults, seconds, every_s, rng):
        """One fault at a time, each on a line that has recovered from the last."""
        end_s, deck = time.monotonic() + seconds, dealt(faults, rng)
        self._wait_for_ready()
        while time.monotonic() + (wait_s := rng.uniform(0.5, 1.5) * every_s) < end_s and faults:
            time.sleep(wait_s)
            self._provoke(next(deck), rng)
        time.sleep(max(end_s - time.monotonic(), 0))

    def note_final_counts(self):
        def settled():
            status = self.line.status()
            ended = "has ended" in " ".join(status["reasons"])
            return ended and not (status["ejector"]["scheduled"] or status["recorder"]["waiting"])

        until(settled, PATIENCE_S)
        self.log.note("final", status=self.line.status(), metrics=self.line.metrics())

    def _provoke(self, fault, rng):
        since_ns = time.monotonic_ns()
        self.log.note("fault", **fault._replace(cause=None)._asdict())
        fault.cause(self, rng)
        ended_ns = time.monotonic_ns()
        status = self._wait_for_ready()
        self.log.note("recovery", name=fault.name, since_ns=ended_ns)
        seen, (minutes, seconds) = status["inspector"], divmod(since_ns / 1e9 - self._start_s, 60)
        print(
            f"{minutes:02.0f}:{seconds:04.1f} {fault.name} for {(ended_ns - since_ns) / 1e9:.1f} s,"
            f" ready {(time.monotonic_ns() - ended_ns) / 1e9:.1f} s later; so far"
            f" {seen['lines_inspected']:,} lines inspected, {seen['lines_lost']:,} lost,"
            f" {status['ejector']['missed']} missed",
            flush=True,
        )

    def _wait_for_ready(self):
        """With lines being inspected, since a status may be older than the fault."""
        first = until(self._status, PATIENCE_S)["inspector"]["lines_inspected"]

        def sorting():
            time.sleep(0.2)
            status = self._status()
            going = status and status["inspector"]["lines_inspected"] > first + DISTANCE_LINES
            return status if going and status["ready"] else None

        return until(sorting, PATIENCE_S)

    def _status(self):
        with contextlib.suppress(httpx.TransportError):
            return self.line.status()

    def _scrape(self):
        after = scrapes = 0
        while not self._done.wait(SCRAPE_S):
            with contextlib.suppress(httpx.TransportError):
                metrics = self.line.metrics()
                kept = ("beltsort_lines", "beltsort_verdicts_total", "beltsort_ejections_total")
                self.log.note(
                    "scrape", counts={n: v for n, v in metrics.items() if n.startswith(kept)}
                )
                page = self.line.http.get("/v1/verdicts", params={"after": after, "limit": 200})
                after = page.json().get("next", after)
            if (scrapes := scrapes + 1) % SCRAPES_PER_WEIGHING == 0:
                self._weigh()

    def _weigh(self):
        for name in PROCESSES:
            with contextlib.suppress(psutil.Error, ValueError):  # It is being replaced.
                process = self.process(name)
                memory, cpu_s = process.memory_info(), sum(process.cpu_times()[:2])
                own_mb, files = (memory.rss - memory.shared) / 1e6, process.num_fds()
                self.log.note(
                    "weight", name=name, pid=process.pid, mb=own_mb, files=files, cpu_s=cpu_s
                )
        with contextlib.suppress(FileNotFoundError):
            sizes = [path.stat().st_size for path in self._run_dir.path.rglob("*")]
            weight = {"mb": sum(sizes) / 1e6, "files": len(sizes), "cpu_s": 0}
            self.log.note("weight", name="run folder", pid=os.getpid(), **weight)
