"""One run of a whole daemon at one line rate, and whether that rate was held."""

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

from beltsort.config import Config
from beltsort.daemon.bench.audit import Audit, audit
from beltsort.daemon.bench.subject import Subject
from beltsort.daemon.bench.usage import Reading, Stage, proportional_mb
from beltsort.daemon.mode import store_mode
from beltsort.daemon.rundir import Role
from beltsort.daemon.supervisor import Daemon
from beltsort.status import Mode

_CLIENT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_LEAD_S, _SHORTEST_S = 0.4, 0.5
"""Processor time is counted only while lines flow, and they begin a moment after the start."""


@dataclass(frozen=True, kw_only=True)
class Trial(Audit):
    line_rate_hz: float
    seconds: float
    cores: float
    """Processor time over wall time, of all the processes, the simulator's among them."""
    daemon_cores: float
    """Without the acquisition process, which makes and sends the lines."""
    cores_by_process: dict[str, float]
    memory_mb: dict[str, float]
    """Resident in all the processes: `early` and `late` in the run, and at the `peak`."""
    pss_mb: dict[str, float]
    """Each process's proportional set size at the end, and the `total`."""


def run_trial(
    subject: Subject, line_rate_hz: float, seconds: float, check: Callable[[], None]
) -> Trial:
    """`check` is called each second, and may raise to end the trial."""
    with tempfile.TemporaryDirectory(prefix="beltsort-bench-") as state_dir:
        lines = math.ceil(line_rate_hz * seconds)
        config = subject.at(line_rate_hz, Path(state_dir), lines)
        store_mode(config, Mode.SORT)
        with Daemon(config) as daemon:
            daemon.watch(_LEAD_S)
            left_s = seconds - daemon.line.status().acquisition.lines_sent / line_rate_hz
            readings = list(_readings(daemon, max(left_s, _SHORTEST_S), check))
            pss_mb = {name: round(proportional_mb(pid)) for name, pid in _pids(daemon).items()}
            if config.source.kind == "simulator":
                daemon.watch(1)
            daemon.stop()
            status = daemon.line.status()
        if config.source.kind == "replay":
            lines = status.acquisition.lines_sent
        findings = _apart(audit, config, lines, lines - status.inspector.lines_inspected)
    cores = readings[-1].cores_since(readings[0])
    return Trial(
        **vars(findings),
        line_rate_hz=line_rate_hz,
        seconds=seconds,
        cores=round(sum(cores.values()), 2),
        daemon_cores=round(sum(cores.values()) - cores[Role.ACQUISITION], 3),
        cores_by_process={name: round(share, 3) for name, share in cores.items()},
        memory_mb=_trend([reading.resident_mb for reading in readings]),
        pss_mb={**pss_mb, "total": sum(pss_mb.values())},
    )


def run_stages(subject: Subject, line_rate_hz: float) -> dict[str, Stage]:
    with tempfile.TemporaryDirectory(prefix="beltsort-bench-") as state_dir:
        return _apart(_time_stages, subject.at(line_rate_hz, Path(state_dir)))


def _time_stages(config: Config) -> dict[str, Stage]:
    from beltsort.daemon.bench.stages import time_stages

    return time_stages(config)


def _apart[Result](work: Callable[..., Result], *arguments: object) -> Result:
    """In another process, or Numba and the model would count towards the next trial's memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _pids(daemon: Daemon) -> dict[str, int]:
    return {**{str(role): pid for role, pid in daemon.pids.items()}, "supervisor": os.getpid()}


def _readings(daemon: Daemon, seconds: float, check: Callable[[], None]) -> Iterator[Reading]:
    """One a second; and between them a scraper's requests, as on a plant."""
    end_s = time.monotonic() + seconds
    yield Reading.of(_pids(daemon))
    while time.monotonic() < end_s:
        for route in ("/metrics", "/v1/status", "/v1/verdicts"):
            with _CLIENT.open(daemon.url + route) as reply:
                reply.read()
        daemon.watch(min(1, end_s - time.monotonic()))
        check()
        yield Reading.of(_pids(daemon))


def _trend(memory_mb: list[float]) -> dict[str, float]:
    fifth = max(len(memory_mb) // 5, 1)
    early, late = median(memory_mb[fifth : 2 * fifth]), median(memory_mb[-fifth:])
    return {"early": round(early), "late": round(late), "peak": round(max(memory_mb))}
