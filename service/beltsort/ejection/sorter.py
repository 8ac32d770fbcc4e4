"""Decides the outputs from the inspector's reports. It has no I/O, and is handed its time."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from beltsort.config import Config
from beltsort.ejection.actuator import Outputs
from beltsort.ejection.coverage import Coverage
from beltsort.ejection.journal import Journal, UnseenBelt
from beltsort.ejection.lanes import Lanes
from beltsort.ejection.odometer import Odometer
from beltsort.ejection.pulses import Pulse, Pulses
from beltsort.ejection.readiness import Readiness
from beltsort.ejection.report import Report, Sighting, Span
from beltsort.status import Mode
from beltsort.verdict import Decision, Ejection

HEARTBEAT_NS = 100_000_000
INSPECTOR_SILENT_NS = 1_000_000_000


class Sorter:
    def __init__(self, config: Config, mode: Mode, odometer: Odometer, journal: Journal) -> None:
        self.mode = mode
        self.outcomes = Counter[Ejection]()
        self.readiness = Readiness(round(config.line.max_unseen_s * 1e9))
        self._odometer, self._journal = odometer, journal
        valves, mm_per_ms = config.valves, config.line.belt_speed_mm_s / 1000
        self._lanes = Lanes(valves, config.line.field_of_view_mm) if valves else None
        self._distance_mm = valves.distance_mm if valves else config.budget_s * 1000 * mm_per_ms
        self._delay_ns = round(valves.valve_delay_ms * 1e6) if valves else 0
        self._margin_mm = valves.margin_ms * mm_per_ms if valves else 0
        self._pulses = Pulses(valves.min_pulse_ms * mm_per_ms if valves else 0, self._settle)
        self._coverage, self._unseen = Coverage(), UnseenBelt(journal)
        self._tickets = itertools.count()
        self._report = Report(number=-1, t_ns=-INSPECTOR_SILENT_NS)
        self._trusted_from_mm = self._unscheduled_to_mm = self._rejects_to_mm = -math.inf
        self._heartbeat = False

    @property
    def scheduled(self) -> int:
        return self._pulses.scheduled

    @property
    def idle(self) -> bool:
        """Whether no valve is open for a reject, or yet to open."""
        return self._pulses.next_edge_mm == math.inf

    def take(self, report: Report, now_ns: int) -> None:
        if report.number != self._report.number + 1 and report.reported_to:
            # The reports that were lost may have held rejects.
            self._trusted_from_mm = self._odometer.position_mm(report.reported_to)
        self._report = report
        if report.stream and report.spans:
            self._unseen.follow(report.stream)
        for sighting in report.sightings:
            self._schedule(sighting, report.samples)
        for span in report.spans:
            self._cover(span, self._nozzles_mm(now_ns))
        if report.ended:
            self._unseen.close()

    def set_mode(self, mode: Mode) -> None:
        if mode is not self.mode:
            self.mode = mode
            self._journal.note("mode", mode, self._report.stream)
        if mode is not Mode.SORT:
            self._cancel()

    def outputs(self, now_ns: int, faults: Sequence[str]) -> Outputs:
        """What to write now. `faults` are those of the actuator and the recorder."""
        nozzles_mm = self._nozzles_mm(now_ns)
        if now_ns - self._report.t_ns < INSPECTOR_SILENT_NS:
            faults = [*self._report.faults, *faults]
            self._heartbeat = now_ns // HEARTBEAT_NS % 2 == 1
        else:
            faults = ["the inspector is not running", *faults]
        if self.mode is Mode.SORT and nozzles_mm <= self._unscheduled_to_mm:
            faults.append("rejects that will get no air are still on the belt")
        self._update_readiness(now_ns, faults, nozzles_mm)
        valves = self._pulses.valves(nozzles_mm)
        if self._lanes and self.readiness.blowing_off:
            valves = self._lanes.all
        return Outputs(valves, self.readiness.ready, self._heartbeat)

    def confirm(self, acknowledged_ns: int | None) -> None:
        """When the actuator acknowledged the last outputs; None if it did not."""
        if acknowledged_ns is None:
            self._pulses.confirm(math.inf)
        else:
            self._pulses.confirm(self._nozzles_mm(acknowledged_ns))

    def next_change_ns(self, now_ns: int) -> int:
        """The outputs of `now_ns` hold until then, unless news comes."""
        beat_ns = (now_ns // HEARTBEAT_NS + 1) * HEARTBEAT_NS
        next_seam_mm = self._coverage.next_edge_mm(self._nozzles_mm(now_ns))
        edge_mm = min(self._pulses.next_edge_mm, next_seam_mm)
        if edge_mm == math.inf:
            return beat_ns
        edge_ns = self._odometer.time_ns(edge_mm + self._distance_mm) - self._delay_ns
        return min(beat_ns, max(edge_ns, now_ns) + 1000)  # Just past it, whatever the rounding.

    def close(self) -> None:
        self._cancel()
        self._unseen.close()

    def _nozzles_mm(self, now_ns: int) -> float:
        """The place on the belt that a valve commanded now would hit."""
        return self._odometer.position_at_mm(now_ns + self._delay_ns) - self._distance_mm

    def _schedule(self, sighting: Sighting, samples: int) -> None:
        verdict = sighting.verdict
        if verdict.decision is Decision.ACCEPT or not self._lanes:
            self._journal.add(verdict, None)
            return
        open_mm = self._odometer.position_mm(sighting.first) - self._margin_mm
        close_mm = self._odometer.position_mm(sighting.last) + self._margin_mm
        self._rejects_to_mm = max(self._rejects_to_mm, close_mm)
        if self.mode is not Mode.SORT:
            self._unscheduled_to_mm = self._rejects_to_mm
            self._journal.add(verdict, None)
            return
        valves = self._lanes.covering(verdict.first_sample, verdict.last_sample, samples)
        ticket = next(self._tickets)
        self._journal.add(replace(verdict, ejection=Ejection.SCHEDULED), ticket)
        self._pulses.add(Pulse(open_mm, close_mm, valves, ticket))

    def _cover(self, span: Span, nozzles_mm: float) -> None:
        """Only belt that is judged before it reaches the nozzles counts as seen."""
        lines = range(span.start.line, span.stop.line)
        start_mm, stop_mm = map(self._odometer.position_mm, (span.start, span.stop))
        seen_from_mm = max(start_mm, nozzles_mm, self._trusted_from_mm)
        if not span.judged or start_mm < seen_from_mm >= stop_mm:
            self._unseen.extend(lines)
            return
        if seen_from_mm > start_mm:
            late = (seen_from_mm - start_mm) / (stop_mm - start_mm)
            self._unseen.extend(lines[: math.ceil(late * len(lines))])
        self._unseen.close()
        self._coverage.add(seen_from_mm, max(stop_mm, seen_from_mm))

    def _update_readiness(self, now_ns: int, faults: list[str], nozzles_mm: float) -> None:
        seen = self._coverage.covers(nozzles_mm)
        if not self._lanes:  # Without nozzles to wait for, keeping up is enough.
            seen = self._coverage.mark_mm > nozzles_mm
        before = self.readiness.reasons
        self.readiness.update(now_ns, self.mode, faults, seen)
        if (reasons := self.readiness.reasons) != before:
            kind = "not_ready" if reasons else "ready"
            self._journal.note(kind, "; ".join(reasons) or "sorting", self._report.stream)

    def _cancel(self) -> None:
        self._pulses.cancel()
        self._unscheduled_to_mm = self._rejects_to_mm

    def _settle(self, ticket: int, outcome: Ejection) -> None:
        self.outcomes[outcome] += 1
        self._journal.settle(ticket, outcome)
