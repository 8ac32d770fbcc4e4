"""Decides the outputs from the inspector's reports. It has no I/O, and is handed its time."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from beltsort.config import Config
from beltsort.ejection.account import Account
from beltsort.ejection.actuator import Inputs, Outputs, Shot, numbers
from beltsort.ejection.geometry import Geometry
from beltsort.ejection.journal import Journal, Note
from beltsort.ejection.lanes import Lanes
from beltsort.ejection.odometer import Fix, SteadyBelt, odometer_of
from beltsort.ejection.pulses import Pulse, Pulses
from beltsort.ejection.readiness import Readiness
from beltsort.ejection.report import Report, Sighting
from beltsort.ejection.sweep import Sweep
from beltsort.ejection.track import Track
from beltsort.ejection.unseen import Fate
from beltsort.errors import RefusalError
from beltsort.status import Mode
from beltsort.verdict import Decision, Ejection

HEARTBEAT_NS = 100_000_000
INSPECTOR_SILENT_NS = 1_000_000_000
AIRLESS = "rejects that will get no air are still on the belt"


class Sorter:
    def __init__(self, config: Config, mode: Mode, account: Account, journal: Journal) -> None:
        self.chosen_mode = mode
        self.inputs = Inputs()
        self.readiness = Readiness(round(config.line.max_unseen_s * 1e9))
        self._account, self._journal = account, journal
        self._mm_per_count, self._geometry = config.line.mm_per_count, Geometry.of(config)
        self.lanes = Lanes(config.valves, config.line.field_of_view_mm) if config.valves else None
        self._odometer = odometer_of(config.line)
        self._track = Track(self._odometer, account, journal)
        self._pulses, self._tickets, self._sweep = Pulses(self._settle), itertools.count(), Sweep()
        self._report = Report(number=-1, t_ns=-INSPECTOR_SILENT_NS)
        self._unscheduled_to_mm = self._rejects_to_mm = -math.inf
        self._heartbeat = self._able = False
        self._fate = Fate.DIVERTED
        self._now_ns = 0

    @property
    def mode(self) -> Mode:
        """The one in force."""
        return self.chosen_mode if self.inputs.permit else Mode.STOP

    @property
    def busy(self) -> bool:
        """Whether a valve is open for a reject, or yet to open."""
        return self._able and bool(self._pulses)

    def take(self, report: Report, now_ns: int) -> None:
        self._report, self._now_ns = report, now_ns
        if not self._odometer.follow(report):
            self._lose_belt()
            self._unscheduled_to_mm = self._rejects_to_mm = -math.inf
        for sighting in report.sightings:
            self._schedule(sighting)
        self._track.take(report, self._nozzles(now_ns).position_mm)

    def retune(self, config: Config, now_ns: int) -> None:
        """Another belt speed or pulse length. Rejects on their way keep their places."""
        self._geometry = Geometry.of(config)
        if isinstance(self._odometer, SteadyBelt):
            self._odometer.change_speed(config.line.belt_speed_mm_s, now_ns)

    def set_mode(self, mode: Mode) -> None:
        if mode is not self.chosen_mode:
            self._cancel()
        self.chosen_mode = mode

    def sense(self, inputs: Inputs, now_ns: int) -> None:
        before, self.inputs, self._now_ns = self.inputs, inputs, now_ns
        if not inputs.permit:
            self._cancel()
        if not (self._mm_per_count or (inputs.belt_running and before.belt_running)):
            # By speed alone, nothing that was scanned before a stop can be found again.
            if before.belt_running:
                self._lose_belt()
            self._cancel_pulses()
            self._track.distrust(self._odometer.fix(now_ns).position_mm)

    def require_testable(self) -> Lanes:
        if not self.lanes:
            raise RefusalError("this line has no valves; set `actuator.kind`")
        if not self.inputs.permit:
            raise RefusalError("the PLC's `permit` is low, so no valve may open")
        if self.mode is Mode.SORT:
            raise RefusalError("valves are not tested while sorting; set the mode to `stop` first")
        return self.lanes

    def sweep(self, sweep: Sweep) -> None:
        self.require_testable()
        self._sweep = sweep

    def end_tests(self) -> None:
        if self.mode is not Mode.SORT:
            self._cancel()

    def aim(self, sighting: Sighting) -> int:
        """Fires at a test piece of the last report as at a reject, and says with which valves."""
        pulse = self._pulse(self.require_testable(), sighting, ticket=None)
        self._pulses.add(pulse)
        return pulse.valves

    def outputs(self, now_ns: int, faults: Sequence[str]) -> Outputs:
        """What to write now. `faults` are those of the actuator and the recorder."""
        self._now_ns, nozzles = now_ns, self._nozzles(now_ns)
        valves, shots = self._fire(nozzles)
        self._update_readiness(nozzles, [*self._faults(nozzles), *faults])
        if self._inspector_alive():
            self._heartbeat = now_ns // HEARTBEAT_NS % 2 == 1
        if self.lanes and self.readiness.blowing_off:
            valves = self.lanes.all
        valves |= self._sweep.open_at(now_ns)
        return Outputs(valves, self.readiness.ready, self._heartbeat, shots)

    def confirm(self, acknowledged: bool, now_ns: int) -> None:
        """The actuator has acknowledged the last outputs, or failed to."""
        self._now_ns, (nozzles_mm, sure_mm, _) = now_ns, self._nozzles(now_ns)
        self._pulses.confirm(nozzles_mm if acknowledged else math.inf)
        self._pulses.forget(sure_mm)
        if self.lanes:
            self._track.pass_by(nozzles_mm, sure_mm, self._fate, now_ns)
        else:
            self._track.pass_without_valves(sure_mm)
        if not (acknowledged and self.readiness.ready):
            self._fate = Fate.DIVERTED
        else:
            self._fate = Fate.BLOWN_OFF if self.readiness.blowing_off else Fate.PASSED

    def next_change_ns(self, now_ns: int) -> int:
        """The outputs of `now_ns` hold until then, unless news comes."""
        nozzles, geometry = self._nozzles(now_ns), self._geometry
        edge_mm = min(
            self._pulses.next_edge_mm(nozzles.position_mm, geometry.lead_mm),
            self._track.coverage.next_edge_mm(nozzles.position_mm, geometry.blow_ahead_mm),
        )
        edge_ns = self._command_ns(edge_mm) if nozzles.moving else math.inf
        beat_ns = (now_ns // HEARTBEAT_NS + 1) * HEARTBEAT_NS
        # Just past an edge, whatever the rounding.
        return round(min(beat_ns, self._sweep.next_change_ns(now_ns), max(edge_ns, now_ns) + 1000))

    def close(self) -> None:
        nozzles = self._nozzles(self._now_ns)
        if not self._report.ended:
            self._track.end_silence(nozzles.position_mm)
        self._lose_belt()
        self._update_readiness(nozzles, ["the daemon is stopping"])

    def _nozzles(self, now_ns: int) -> Fix:
        """The place on the belt that a valve commanded now would hit."""
        distance_mm, fix = self._geometry.distance_mm, self._odometer.fix
        position_mm, sure_mm, moving = fix(now_ns + self._geometry.delay_ns)
        return Fix(position_mm - distance_mm, sure_mm - distance_mm, moving)

    def _command_ns(self, place_mm: float) -> float:
        geometry = self._geometry
        return self._odometer.time_ns(place_mm + geometry.distance_mm) - geometry.delay_ns

    def _schedule(self, sighting: Sighting) -> None:
        verdict, ticket = sighting.verdict, None
        if verdict.decision is Decision.REJECT and self.lanes:
            ticket = next(self._tickets) if self.mode is Mode.SORT else None
            pulse = self._pulse(self.lanes, sighting, ticket)
            self._rejects_to_mm = max(self._rejects_to_mm, pulse.close_mm)
            if ticket is None:
                self._unscheduled_to_mm = self._rejects_to_mm
            else:
                verdict = replace(verdict, ejection=Ejection.SCHEDULED)
                self._pulses.add(pulse)
        self._account.add_verdict(verdict, self._now_ns)
        self._journal.add(verdict, ticket)

    def _pulse(self, lanes: Lanes, sighting: Sighting, ticket: int | None) -> Pulse:
        verdict, margin_mm = sighting.verdict, self._geometry.margin_mm
        first_mm, last_mm = map(self._odometer.position_mm, (sighting.first, sighting.last))
        mm_per_line = (last_mm - first_mm) / max(verdict.last_line - verdict.first_line, 1)
        centre_mm = first_mm + (verdict.centroid_line - verdict.first_line) * mm_per_line
        valves = lanes.covering(verdict.first_sample, verdict.last_sample, self._report.samples)
        return Pulse(first_mm - margin_mm, centre_mm, last_mm + margin_mm, valves, ticket)

    def _fire(self, nozzles: Fix) -> tuple[int, tuple[Shot, ...]]:
        """Without air or movement, pulses wait behind closed valves while they can still hit."""
        geometry, nozzles_mm = self._geometry, nozzles.position_mm
        self._able = nozzles.moving and self.inputs.air_ok
        if not self._able:
            self._pulses.miss_passed(nozzles.sure_mm)
            return 0, ()
        launched = self._pulses.launch(nozzles_mm, geometry.lead_mm, geometry.shortest_mm)
        for pulse in launched:
            self._account.pulses.update(numbers(pulse.valves))
        if geometry.lead_mm:
            return 0, tuple(map(self._shot, launched))
        return self._pulses.valves(nozzles_mm), ()

    def _shot(self, pulse: Pulse) -> Shot:
        edges_mm = pulse.open_mm, pulse.close_mm
        counts = None
        if self._mm_per_count:
            distance_mm = self._geometry.distance_mm
            counts = tuple((edge_mm + distance_mm) / self._mm_per_count for edge_mm in edges_mm)
        return Shot(pulse.valves, tuple(map(self._command_ns, edges_mm)), counts)

    def _inspector_alive(self) -> bool:
        return self._now_ns - self._report.t_ns < INSPECTOR_SILENT_NS

    def _faults(self, nozzles: Fix) -> list[str]:
        alive = self._inspector_alive()
        faults = list(self._report.faults) if alive else ["the inspector is not running"]
        if not (faults or nozzles.moving):
            faults.append("the encoder shows no movement of the belt")
        faults += [f"the PLC's `{name}` is low" for name in self.inputs.low()]
        if self.mode is Mode.SORT and nozzles.position_mm <= self._unscheduled_to_mm:
            faults.append(AIRLESS)
        return faults

    def _update_readiness(self, nozzles: Fix, faults: list[str]) -> None:
        coverage, before = self._track.coverage, self.readiness.reasons
        if self.lanes:
            seen = coverage.covers(nozzles.position_mm, self._geometry.blow_ahead_mm)
        else:  # Without nozzles to wait for, keeping up is enough.
            seen = coverage.mark_mm > nozzles.position_mm
        if before and not faults and self.mode is Mode.SORT and self._straddled(nozzles):
            faults = [AIRLESS]
        self.readiness.update(self._now_ns, self.mode, faults, seen)
        if (reasons := self.readiness.reasons) != before:
            kind = "not_ready" if reasons else "ready"
            self._journal.note(Note(kind, "; ".join(reasons) or "sorting", self._report.stream))

    def _straddled(self, nozzles: Fix) -> bool:
        """Whether a missed reject is still going by. The divert must not close in front of it."""
        return nozzles.position_mm <= self._pulses.missed_to_mm

    def _lose_belt(self) -> None:
        self._cancel_pulses()
        self._track.lose()

    def _cancel(self) -> None:
        self._cancel_pulses()
        self._sweep = Sweep()

    def _cancel_pulses(self) -> None:
        self._pulses.cancel()
        self._unscheduled_to_mm = self._rejects_to_mm

    def _settle(self, ticket: int, outcome: Ejection) -> None:
        self._account.settle(outcome, self._now_ns)
        self._journal.settle(ticket, outcome)
