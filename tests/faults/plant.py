"""A daemon between a conveyor and a PLC, and the three claims that must hold through any fault."""

import contextlib
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil

from tests.daemon.rig import Served, until, write_config
from tests.ejection.plc import INPUTS, WATCHDOG_NS, Plc, during, free_port
from tests.faults.conveyor import DISTANCE_LINES, MM_PER_LINE, RATE_HZ, SAMPLES, VIEW_MM, Conveyor
from tests.faults.model import write_touchy_model

TRAVEL_NS = DISTANCE_LINES * 10**9 // RATE_HZ
RESUME_S = 5
LONGEST_OPEN_S = 3.5
"""Two seconds of blowing off, between two pulses."""
CENTRE_NS = 15_000_000
"""A kernel's centre is the middle quarter or so of its length."""


@dataclass
class Plant:
    line: Served
    plc: Plc
    belt: Conveyor

    def begin(self):
        self.line.http.put("/v1/mode", json={"mode": "sort"}).raise_for_status()
        self._wait_for_sorting(time.monotonic_ns())

    @contextlib.contextmanager
    def fault(self):
        """The block holds the fault's cause. What it yields is filled in afterwards."""
        before, outcome = self.events(), SimpleNamespace()
        begun_ns = time.monotonic_ns()
        yield outcome
        ended_ns, starved_s = time.monotonic_ns(), self._starved_s()
        resumed_ns = self._wait_for_sorting(ended_ns)
        # A machine that is busy with other work is no fault of the line's.
        excused_s = sum(s - starved_s.get(pid, 0) for pid, s in self._starved_s().items())
        resumed_s = (resumed_ns - ended_ns) / 1e9
        print(f"sorting resumed after {resumed_s:.1f} s; {excused_s:.1f} s were spent starved")
        assert resumed_s <= RESUME_S + excused_s
        self._wait_for_records(resumed_ns)
        outcome.events = self.events()[len(before) :]
        outcome.reasons = " ".join(e["detail"] for e in outcome.events if e["kind"] == "not_ready")
        outcome.unseen = [event for event in outcome.events if event["kind"] == "unseen"]
        outcome.verdicts = self._check_nothing_escaped(begun_ns, resumed_ns, outcome.unseen)
        outcome.missed = [v for v in outcome.verdicts if v["ejection"] == "missed"]
        self._check_no_valve_stayed_open(begun_ns)

    def events(self):
        return self.line.everything("/v1/events")

    def status(self):
        def answer():
            with contextlib.suppress(httpx.TransportError):
                return self.line.status()

        return until(answer)

    def wait_for_reason(self, words):
        until(lambda: words in " ".join(self.status()["reasons"]))

    def wait_for_rejects_in_flight(self):
        until(lambda: self.status()["ejector"]["scheduled"] >= 3)

    def _valve(self, truth):
        return int(truth.centroid_sample) * self.plc.valves // SAMPLES

    def _wait_for_sorting(self, since_ns):
        """When a good kernel, scanned since then, first passed closed valves with `ready` up."""

        def first():
            passages, outputs = list(self.belt.passages(since_ns)), self.plc.outputs()
            for truth, t_ns in passages:
                states = during(outputs, t_ns - CENTRE_NS, t_ns + CENTRE_NS)
                kept = all(one.ready and self._valve(truth) not in one.valves for one in states)
                if kept and not truth.bad and time.monotonic_ns() > t_ns + CENTRE_NS:
                    return t_ns
            time.sleep(0.1)
            return None

        return until(first, 40)

    def _wait_for_records(self, t_ns):
        """Until all that the ejector knew at that time is committed."""
        time.sleep(max(t_ns + 300_000_000 - time.monotonic_ns(), 0) / 1e9)
        seen = self.status()["inspector"]
        last = seen["accepted"] + sum(seen["rejected"].values())
        until(lambda: self.status()["recorder"]["stored"] > last)

    def _check_nothing_escaped(self, from_ns, to_ns, unseen):
        """Gives the verdicts of the kernels that reached the nozzles in this time."""
        outputs, verdicts, met = self.plc.outputs(), self.line.everything("/v1/verdicts"), []
        alarms = {alarm["code"] for alarm in self.status()["alarms"]}
        for truth, t_ns in self.belt.passages():
            if not from_ns <= t_ns <= to_ns:
                continue
            its = [verdict for verdict in verdicts if self._lies_on(verdict, truth)]
            met += its
            states = during(outputs, t_ns - CENTRE_NS, t_ns + CENTRE_NS)
            if any(not one.ready or self._valve(truth) in one.valves for one in states):
                continue
            if any(verdict["ejection"] == "missed" for verdict in its):
                assert "missed" in alarms
            elif not its and ("unseen_passed" in alarms or self._unwritten(t_ns)):
                # A starved machine adds a second fault. It must be brief, and on record.
                assert not all(event["blown_off"] for event in unseen), truth
                after = during(outputs, t_ns, t_ns + WATCHDOG_NS)
                assert any(not one.ready or self._valve(truth) in one.valves for one in after), (
                    truth
                )
            else:
                assert {verdict["decision"] for verdict in its} == {"accept"}, (truth, its)
        return met

    def _unwritten(self, t_ns):
        """Whether the PLC was not hearing from the daemon, and its watchdog had yet to trip."""
        return len(during(self.plc.written, t_ns, t_ns + WATCHDOG_NS // 2)) == 1

    def _lies_on(self, verdict, truth):
        line = truth.centroid_line - self.belt.streams[verdict["stream"]]
        return (
            abs(verdict["centroid_line"] - line) < 5
            and abs(verdict["centroid_sample"] - truth.centroid_sample) < 5
        )

    def _check_no_valve_stayed_open(self, since_ns):
        opened_ns = {}
        for state in during(self.plc.outputs(), since_ns, time.monotonic_ns()):
            assert all(state.t_ns - t_ns < LONGEST_OPEN_S * 1e9 for t_ns in opened_ns.values())
            opened_ns = {valve: opened_ns.get(valve, state.t_ns) for valve in state.valves}

    def _starved_s(self):
        """How long each process has waited for a core."""
        waited_s = {}
        for process in [psutil.Process(), *self.line.process.children()]:
            with contextlib.suppress(OSError):
                waited_ns = Path(f"/proc/{process.pid}/schedstat").read_text().split()[1]
                waited_s[process.pid] = int(waited_ns) / 1e9
        return waited_s


@contextlib.contextmanager
def wired(folder, line=None, **sections):
    """A daemon and its PLC."""
    with contextlib.ExitStack() as stack:
        # The PLC and the conveyor are threads, which the test's own work must not hold up.
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.0002)
        plc = stack.enter_context(Plc())
        speed = {"belt_speed_mm_s": RATE_HZ * MM_PER_LINE, "field_of_view_mm": VIEW_MM}
        manifold = {"distance_mm": DISTANCE_LINES * MM_PER_LINE, "max_reply_ms": 70}
        actuator, api = plc.settings | INPUTS | manifold, {"port": free_port()}
        line = speed | (line or {})
        config = write_config(folder, line=line, actuator=actuator, api=api, **sections)
        yield stack.enter_context(Served(config)), plc


@contextlib.contextmanager
def running_plant(folder, **line):
    """While the model crawls, it holds 5 of the belt's 16 kernels a second."""
    model = {"path": write_touchy_model(folder / "model", crawl_s=0.2), "provider": "cpu"}
    with wired(folder, line, model=model) as (served, plc), Conveyor(served.endpoint) as belt:
        plant = Plant(served, plc, belt)
        plant.begin()
        yield plant
