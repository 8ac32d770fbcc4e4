"""Rule 1 at the PLC's terminals: what passed closed valves while `ready` was up?

Only a kernel with a stored `accept` may. Any other is an exception. An exception is excused only
if the records own up to it and nobody could have lowered `ready` in time.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from operator import attrgetter

from beltsort.simulator.belt import Belt
from beltsort.simulator.scene import Scene
from tests.benchmarks.soak.log import clock
from tests.benchmarks.valves import DELAY_MS, DISTANCE_LINES, SAMPLES, VALVES
from tests.ejection.plc import WATCHDOG_NS, Coils, during, terminals

CUT_OFF_NS = 2 * WATCHDOG_NS
"""A write that was on its way when the valves were cut off may feed the watchdog once more."""
LONGEST_LINES = 400
"""No verdict's box is longer."""
_STEP_LINES = 1000


def check(entries, verdicts, events):
    """Prints each exception and the totals, and says whether all are excused."""
    written = [Coils(c.t_ns, frozenset(c.valves), c.ready, c.heartbeat) for c in entries["coils"]]
    outputs, tally = terminals([Coils(0), *written], entries["final"][0].t_ns), Counter()
    ends_ns = [stream.start_ns for stream in entries["stream"][1:]] + [entries["final"][0].t_ns]
    for stream, end_ns in zip(entries["stream"], ends_ns, strict=True):
        run = _Run(entries, stream, verdicts, events)
        for truth in run.kernels(end_ns):
            tally[run.fate(truth, outputs)] += 1
    for fate, count in sorted(tally.items()):
        print(f"  {count:9,} {fate}")
    return not tally["EXCEPTIONS, not excused"] and tally["passed with an accept"] > 0


class _Run:
    """One stream's belt, which runs on unseen until the next stream begins."""

    def __init__(self, entries, stream, verdicts, events):
        self._entries, self._stream = entries, stream
        self._period_ns = 1e9 / entries["run"][0].rate_hz
        its = (verdict for verdict in verdicts if verdict.stream == stream.stream)
        self._verdicts = sorted(its, key=attrgetter("first_line"))
        self._owned_up = [e for e in events if e.holds_its_lot and e.stream == stream.stream]

    def kernels(self, end_ns):
        belt = Belt(Scene(seed=self._stream.seed))
        lines = round((end_ns - self._stream.start_ns) / self._period_ns)
        for first in range(0, lines, _STEP_LINES):
            stop = min(first + _STEP_LINES, lines)
            yield from (
                one for one in belt.objects(first, stop) if first <= one.centroid_line < stop
            )

    def fate(self, truth, outputs):
        """By the middle quarter of its length, and the valve under its centre."""
        t_ns = self._stream.start_ns - DELAY_MS * 1e6
        t_ns += (truth.centroid_line + DISTANCE_LINES) * self._period_ns
        near_ns = (truth.last_line - truth.first_line + 1) / 8 * self._period_ns
        states = during(outputs, t_ns - near_ns, t_ns + near_ns)
        if not states or not all(state.ready for state in states):
            return "diverted, with `ready` down"
        valve = int(truth.centroid_sample) * VALVES // SAMPLES
        if any(valve in state.valves for state in states):
            return "blown off"
        verdict = self._verdict(truth)
        if verdict and verdict.decision == "accept":
            return "passed with an accept" + ", though bad: the model's error" * truth.bad
        return self._report(truth, verdict, t_ns)

    def _verdict(self, truth):
        """Of those whose box holds its centre, the nearest."""
        line, sample, key = truth.centroid_line, truth.centroid_sample, attrgetter("first_line")
        first = bisect_left(self._verdicts, line - LONGEST_LINES, key=key)
        around = self._verdicts[first : bisect_right(self._verdicts, line, key=key)]
        return min(
            (
                v
                for v in around
                if line <= v.last_line and v.first_sample <= sample <= v.last_sample
            ),
            key=lambda v: abs(v.centroid_line - line) + abs(v.centroid_sample - sample),
            default=None,
        )

    def _report(self, truth, verdict, t_ns):
        if verdict:
            on_record = verdict.ejection == "missed"
            record = f"reject {verdict.id}, {verdict.reason}, {verdict.ejection}"
        else:
            event = next((e for e in self._owned_up if _tells_of(e, truth)), None)
            on_record = event is not None
            record = f"no verdict, {f'unseen event {event.id}' if event else 'NO EVENT'}"
        cause, beyond_help = self._cause(t_ns)
        excused = on_record and beyond_help
        print(
            f"  {'excused' if excused else 'FAIL   '} {clock(self._entries, t_ns)} {truth.label} at"
            f" line {truth.centroid_line:.0f}, sample {truth.centroid_sample:.0f}:"
            f" {record}; {cause}"
        )
        return "exceptions, excused" if excused else "EXCEPTIONS, not excused"

    def _cause(self, t_ns):
        """What had just happened, and whether it had cut the daemon off from the valves."""
        for stall in self._entries["stall"]:
            length_ns = stall.t_ns - stall.since_ns
            if stall.since_ns <= t_ns <= stall.t_ns + length_ns:
                return f"the whole machine stalled for {length_ns / 1e6:.0f} ms", True
        if not (before := [fault for fault in self._entries["fault"] if fault.t_ns <= t_ns]):
            return "before any fault", False
        fault, after_ns = before[-1], t_ns - before[-1].t_ns
        cut_off = fault.cuts_off_valves and after_ns <= CUT_OFF_NS
        return f"{after_ns / 1e9:.3f} s after '{fault.name}'", cut_off


def _tells_of(event, truth):
    if event.first_line is None:
        return False
    return event.first_line <= truth.last_line and truth.first_line <= event.last_line
