"""One run of the reference load at one line rate, and whether that rate was held."""

import math
import os
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from beltsort.daemon.bench.audit import Audit, audit
from beltsort.daemon.demo import simulated_line
from beltsort.daemon.supervisor import Daemon

_PAGE_MB = os.sysconf("SC_PAGE_SIZE") / 1e6
_CLIENT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True, kw_only=True)
class Trial(Audit):
    line_rate_hz: float
    seconds: float
    cores: float
    """Processor time over wall time, of all the processes, the simulator's among them."""
    memory_mb: dict[str, float]
    """Resident in all the processes: `early` and `late` in the run, and at the `peak`."""


def run_trial(
    camera: str, model: Path, line_rate_hz: float, seconds: float, stop: Callable[[], bool]
) -> Trial:
    with tempfile.TemporaryDirectory(prefix="beltsort-bench-") as state_dir:
        lines = math.ceil(line_rate_hz * seconds)
        config = simulated_line(Path(state_dir), camera, model, 0, line_rate_hz, lines)
        with Daemon(config) as daemon:
            times_s, cpu_s, memory_mb = zip(*_readings(daemon, seconds, stop), strict=True)
            daemon.watch(1)
            daemon.stop()
            lines_lost = lines - daemon.line.status().inspector.lines_inspected
        if stop():
            raise KeyboardInterrupt
        # Apart, or Numba and the model would count towards the memory of the next trial.
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            findings = apart.submit(audit, config, lines_lost).result()
    fifth = max(len(memory_mb) // 5, 1)
    early, late = median(memory_mb[fifth : 2 * fifth]), median(memory_mb[-fifth:])
    return Trial(
        **vars(findings),
        line_rate_hz=line_rate_hz,
        seconds=seconds,
        cores=round((cpu_s[-1] - cpu_s[0]) / (times_s[-1] - times_s[0]), 2),
        memory_mb={"early": round(early), "late": round(late), "peak": round(max(memory_mb))},
    )


def _readings(
    daemon: Daemon, seconds: float, stop: Callable[[], bool]
) -> Iterator[tuple[float, float, float]]:
    """Time, processor time and memory, once a second; and a scraper's requests, as on a plant."""
    end_s = time.monotonic() + seconds
    while True:
        usages = [_usage(pid) for pid in (os.getpid(), *daemon.pids.values())]
        yield time.monotonic(), sum(cpu for cpu, _ in usages), sum(mb for _, mb in usages)
        if time.monotonic() >= end_s or stop():
            return
        for route in ("/metrics", "/v1/status", "/v1/verdicts"):
            with _CLIENT.open(daemon.url + route) as reply:
                reply.read()
        daemon.watch(min(1, max(end_s - time.monotonic(), 0)))


def _usage(pid: int) -> tuple[float, float]:
    """Processor seconds and resident MB: fields 14, 15 and 24 in proc_pid_stat(5)."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks = int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK"), int(fields[21]) * _PAGE_MB
