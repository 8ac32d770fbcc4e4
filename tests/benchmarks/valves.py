"""How exactly valves open under the simulated reference load, timed at a Modbus server.

Run `python -m tests.benchmarks.valves [SECONDS]`. It exits 1 if a target is missed.
"""

import contextlib
import gc
import itertools
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

from beltsort.acquisition.sender import Sender
from beltsort.config import SimulatorSource
from beltsort.simulator.source import Simulator
from beltsort_models import bundled
from tests.daemon.rig import Served, until, write_config
from tests.ejection.plc import Plc, during

RATE_HZ, SAMPLES, VALVES, DISTANCE_LINES, DELAY_MS = 670, 640, 64, 320, 2
MM_PER_LINE = 300 / SAMPLES
WARM_UP_LINES = 3 * RATE_HZ
CLEAR_LINES = 2
"""An accepted kernel is clear if no reject's pulse comes this near to its box, on its valves."""
ROUTES = "/v1/verdicts?limit=200", "/v1/status", "/metrics", "/v1/events"
CLIENTS, REQUESTS_PER_S = 2, 20


def feed(endpoint, lines, start_ns):
    simulator = Simulator(SimulatorSource(lines=lines))
    gc.freeze()
    Sender(simulator, endpoint, None, lambda: True).run()
    start_ns.value = simulator.pace.t_ns(0)


def browse(url, requests):
    with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
        for route in itertools.cycle(ROUTES):
            client.get(route).raise_for_status()
            with requests.get_lock():
                requests.value += 1
            time.sleep(1 / REQUESTS_PER_S)


def run(folder, lines):
    """The verdicts, the PLC's outputs, when line 0 was exposed, and the last status."""
    spawn = multiprocessing.get_context("spawn")
    start_ns, requests = spawn.Value("q"), spawn.Value("q")
    with Plc(VALVES) as plc, contextlib.ExitStack() as stack:
        timing = {"distance_mm": DISTANCE_LINES * MM_PER_LINE, "valve_delay_ms": DELAY_MS}
        config = write_config(
            folder,
            line={"belt_speed_mm_s": RATE_HZ * MM_PER_LINE, "field_of_view_mm": 300},
            model={"path": bundled("fx17")},
            actuator=plc.settings | timing,
        )
        line = stack.enter_context(Served(config))
        line.http.put("/v1/mode", json={"mode": "sort"}).raise_for_status()
        for _ in range(CLIENTS):
            client = spawn.Process(target=browse, args=(line.url, requests))
            client.start()
            stack.callback(client.kill)
        camera = spawn.Process(target=feed, args=(line.endpoint, lines, start_ns))
        camera.start()
        gc.disable()  # A collection would stall the PLC's thread.
        camera.join()
        time.sleep(1)
        until(lambda: not line.status()["ejector"]["scheduled"])
        print(f"{requests.value:,} REST requests were answered meanwhile")
        return line.everything("/v1/verdicts"), plc.outputs(), start_ns.value, line.status()


def lanes(verdict):
    first, last = (verdict[end] * VALVES // SAMPLES for end in ("first_sample", "last_sample"))
    return set(range(first, last + 1))


def meet(one, other, before, after):
    """Whether the other's pulse is on one of its valves at some time between these lines."""
    return (
        other["first_line"] <= after and before <= other["last_line"] and lanes(one) & lanes(other)
    )


def main(seconds=120):
    lines = round(float(seconds) * RATE_HZ) + WARM_UP_LINES
    with tempfile.TemporaryDirectory() as folder:
        verdicts, outputs, start_ns, status = run(Path(folder), lines)

    def due_ns(line):
        """When a command must come for air to meet this line."""
        return start_ns + (line + DISTANCE_LINES) * 1e9 / RATE_HZ - DELAY_MS * 1e6

    def open_between(first_line, last_line):
        return set().union(
            *(s.valves for s in during(outputs, due_ns(first_line), due_ns(last_line)))
        )

    def near(one, before, after):
        return any(other is not one and meet(one, other, before, after) for other in every_reject)

    def lateness_ms(one):
        first_ns = due_ns(one["first_line"])
        states = during(outputs, first_ns - 5e6, first_ns + 1e9)
        return next(((s.t_ns - first_ns) / 1e6 for s in states if lanes(one) <= s.valves), 1000)

    every_reject = [one for one in verdicts if one["decision"] == "reject"]
    timed = [one for one in verdicts if WARM_UP_LINES < one["first_line"] < lines - RATE_HZ]
    rejects = [one for one in timed if one["decision"] == "reject"]
    hit = sum(lanes(one) <= open_between(*[one["centroid_line"]] * 2) for one in rejects)
    clear = [
        one
        for one in timed
        if one["decision"] == "accept"
        and not near(one, one["first_line"] - CLEAR_LINES, one["last_line"] + CLEAR_LINES)
    ]
    blown = sum(
        bool(lanes(one) & open_between(one["first_line"], one["last_line"])) for one in clear
    )
    apart = [one for one in rejects if not near(one, one["first_line"] - 6, one["first_line"])]
    median_ms, p99_ms, worst_ms = np.percentile(np.abs([*map(lateness_ms, apart)]), [50, 99, 100])
    ready = all(s.ready for s in during(outputs, due_ns(WARM_UP_LINES), due_ns(lines - RATE_HZ)))

    print(f"simulated FX17, {lines:,} lines at {RATE_HZ} lines/s; ready throughout: {ready}")
    print(f"lines lost: {status['inspector']['lines_lost']}; ejector: {status['ejector']}")
    print(f"rejects with their valves open at the centre: {hit} of {len(rejects)} (target 99.9%)")
    print(f"clear accepted kernels that met air: {blown} of {len(clear)} (target 0.1%)")
    print(
        f"error of opening time over {len(apart)} pulses: median {median_ms:.2f} ms, "
        f"p99 {p99_ms:.2f} ms (target 2), worst {worst_ms:.2f} ms"
    )
    return ready and hit >= 0.999 * len(rejects) and blown <= 0.001 * len(clear) and p99_ms <= 2


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
