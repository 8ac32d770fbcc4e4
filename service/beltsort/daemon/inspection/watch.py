"""Inspects one stream: its references, its lines, and what is shed when time runs short."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby

from beltsort.acquisition.references import References
from beltsort.acquisition.source import Exposed
from beltsort.acquisition.streams import Stream
from beltsort.arrays import Floats
from beltsort.config import LineSettings
from beltsort.daemon.inspection.film import Film
from beltsort.daemon.inspection.keeper import Keeper
from beltsort.daemon.inspection.ledger import Ledger
from beltsort.daemon.inspection.light import alarms, guarded_finder
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.daemon.inspection.shifts import Shift, Shifts
from beltsort.daemon.inspection.timeline import Timeline
from beltsort.ejection.report import Sighting, Stamp
from beltsort.errors import CaptureError, WireError
from beltsort.pipeline.finder import Found
from beltsort.pipeline.guarded import GuardedFinder
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.lookout import Lookout
from beltsort.status import Alarm, ReferenceKind
from beltsort.verdict import Reason, Verdict
from beltsort.wire import BREAK_NS, Counts

# Ages, as shares of the time from the scan line to the valves.
OVERLOAD, STALE = 0.5, 0.75
"""Past the first, kernels are rejected unasked; past the second, lines are not even looked at."""
LAST_CALL = 0.85
"""An open kernel waits for a block that is on its way until its own first line is this old."""
AHEAD_NS = 60_000_000_000


class Watch:
    def __init__(
        self,
        stream: Stream,
        loaded: Loaded,
        ledger: Ledger,
        keeper: Keeper,
        now_ns: Callable[[], int],
    ) -> None:
        self.stream = stream
        self._loaded, self._ledger, self._keeper, self._now_ns = loaded, ledger, keeper, now_ns
        self.references = References.of(loaded.config, stream.camera, now_ns())
        self.paused: str | None = None
        """Why lines are not to be looked at for now."""
        self.film: Film | None = None
        """Only while somebody watches the belt."""
        self._timeline: Timeline | None = None
        self._pipeline: tuple[GuardedFinder, Shifts] | None = None
        self._misfit: str | None = None
        self._shedding, self._has_valves = False, loaded.config.valves is not None
        self._parked: Exposed | None = None
        self._caught_up = True
        """Whether the queue has run empty since the last lines. If not, newer ones may be in it."""
        self._recalibrate()

    @property
    def mark(self) -> Stamp | None:
        """No kernel so far reaches beyond this."""
        return self._timeline.stamp(self._timeline.next_line) if self._timeline else None

    @property
    def reading(self) -> Stamp | None:
        return self._timeline.newest if self._timeline else None

    @property
    def lookout(self) -> Lookout | None:
        return self._pipeline[0].lookout if self._pipeline else None

    def alarms(self) -> tuple[Alarm, ...]:
        return alarms(self.references, self.lookout, self._now_ns())

    def faults(self) -> list[str]:
        """Why lines are not being judged."""
        if self.stream.ended:
            return ["the camera's stream has ended"]
        if fault := self._obstacle():
            return [fault]
        if self.stream.stalled(self._now_ns()) and not self._awaiting_belt():
            behind = "the inspector is far behind the camera"
            return ["the camera is sending no lines" if self._caught_up else behind]
        if self.lookout and self.lookout.fault:
            return [self.lookout.fault]
        if slow := self._loaded.too_slow(self.stream.camera):
            return [slow]
        if not self._pipeline or self._pipeline[0].belt_known:
            return []
        if self._shedding:
            return ["the lines come too late to eject; check that `t_ns` is the monotonic clock"]
        return ["the belt's look has not been learned yet; it must show"]

    def change(self, loaded: Loaded) -> None:
        """Kernels that have begun keep their model and lot. If the finder must go, they are cut."""
        before, self._loaded = self._loaded, loaded
        if self._pipeline and loaded.finds_like(before) and not loaded.misfit(self.stream.camera):
            self._pipeline[1].begin(self._timeline.next_line if self._timeline else 0, loaded)
        else:
            self._recalibrate()

    def offer_reference(self, kind: ReferenceKind, lines: Counts) -> None:
        """The sender's own."""
        before = self.references.calibration
        try:
            self.references.offer(kind, lines, self._now_ns())
        except CaptureError as error:
            raise WireError(str(error)) from None
        if self.references.calibration is not before:
            self._recalibrate()

    def take_reference(self, kind: ReferenceKind, mean: Floats) -> None:
        """One from the live lines. Raises `CaptureError`."""
        self.references.take(kind, mean, self._now_ns())
        self._recalibrate()

    def take_lines(self, exposed: Exposed) -> None:
        encoder, period_ns = self.stream.encoder, self.stream.camera.period_ns
        first = Stamp(exposed.first_line, exposed.t_ns, encoder.count(exposed.first_line))
        self._require_past(first)
        self._caught_up = False
        timeline = self._timeline = self._timeline or Timeline(first, period_ns)
        timeline.period_ns = period_ns
        timeline.counts_per_line = encoder.counts_per_line if self._line.mm_per_count else None
        if timeline.add(first, len(exposed.lines)) > BREAK_NS + 2 * period_ns:
            self._break_off()
        # Once behind, catch up properly: kernels need unbroken runs of lines.
        self._shedding = self._age() > (OVERLOAD / 2 if self._shedding else STALE)
        if not self._pipeline or self._shedding or self._obstacle():
            self.finish()
            return
        if timeline.standing_ns > BREAK_NS:
            # The same strip of belt again and again. Only the last lines may turn out to move.
            self._break_off()
            self._ledger.add_spans(timeline.advance(first.line, judged=True))
            self._parked = exposed
            return
        finder, shifts = self._pipeline
        for block in filter(None, (self._parked, exposed)):
            self._settle(finder.push(block.first_line, block.lines), finder, shifts)
        self._parked = None

    def wait(self) -> None:
        """With no lines coming, open kernels are rejected while they can still be hit."""
        self._caught_up = True
        known = self._pipeline and self._pipeline[0].belt_known
        if known and self._overdue() and not self._awaiting_belt():
            self._break_off()

    def finish(self, exposures: int = 0) -> None:
        """Accounts for every line so far, and for any of the `exposures` that never came."""
        self._parked = None
        self._break_off()
        if timeline := self._timeline:
            self._ledger.add_spans(timeline.advance(max(timeline.next_line, exposures), False))

    @property
    def _line(self) -> LineSettings:
        return self._loaded.config.line

    @property
    def _budget_ns(self) -> float:
        return self._loaded.config.budget_s * 1e9

    def _require_past(self, first: Stamp) -> None:
        """One wild stamp would make belt unseen for as long as it lies ahead."""
        ahead_ns = first.t_ns - self._now_ns()
        leap_ns = first.t_ns - self._timeline.stamp(first.line).t_ns if self._timeline else 0
        if ahead_ns > AHEAD_NS or min(ahead_ns, leap_ns) > BREAK_NS:
            raise WireError("`t_ns` lies in the future; send the monotonic clock, not the date")

    def _overdue(self) -> bool:
        """Whether open kernels can wait no longer for their remaining lines."""
        now_ns = self._now_ns()
        if not (self._has_valves and self._timeline):
            return self.stream.stalled(now_ns)
        urgent = now_ns - self._timeline.mark.t_ns > LAST_CALL * self._budget_ns
        return self._age() > OVERLOAD and (urgent or not self.stream.between_blocks(now_ns))

    def _awaiting_belt(self) -> bool:
        """Whether a lack of lines means no more than that the belt stands."""
        stream = self.stream
        by_encoder = self._line.mm_per_count is not None
        return by_encoder and not (stream.silent(self._now_ns()) or stream.encoder.ran_on)

    def _obstacle(self) -> str | None:
        if not self.stream.clock.settled:
            return "the sender's clock has not settled"
        if fault := self.stream.fault or self.stream.encoder.fault(self._line, self.stream.camera):
            return fault
        misfit = self._misfit or self._loaded.wrong_exposure(self.stream.camera)
        return self.paused or misfit or self.references.fault(self._now_ns())

    def _age(self) -> float:
        """Of the newest line."""
        return (self._now_ns() - mark.t_ns) / self._budget_ns if (mark := self.mark) else 0

    def _recalibrate(self) -> None:
        self.finish()
        loaded, calibration, camera = self._loaded, self.references.calibration, self.stream.camera
        self._misfit, self._pipeline = loaded.misfit(camera), None
        if loaded.model and calibration and not self._misfit:
            shifts = Shifts(calibration, loaded)
            self._pipeline = guarded_finder(self.references, shifts, self._line, camera), shifts

    def _break_off(self) -> None:
        if self._pipeline:
            finder, shifts = self._pipeline
            self._settle(finder.finish(), finder, shifts)

    def _settle(self, found: Found, finder: GuardedFinder, shifts: Shifts) -> None:
        """Verdicts first: belt counts as judged only once its rejects are on their way."""
        if not (timeline := self._timeline):
            return
        for shift, group in groupby(found.kernels, shifts.of):
            kernels = list(group)
            for kernel, verdict in zip(kernels, self._rule(kernels, shift), strict=True):
                sighting = self._sight(kernel, verdict, shift.lot, timeline)
                self._ledger.add_sighting(sighting)
                self._keeper.offer(kernel, sighting.verdict, shifts.calibration)
                if self.film:
                    self.film.add_kernel(verdict, kernel.mask)
        if finder.first_line is None:
            return
        self._ledger.add_spans(timeline.advance(finder.first_line, judged=False))
        for unseen in found.unseen:
            self._ledger.add_spans(timeline.advance(unseen.start, judged=True))
            self._ledger.add_spans(timeline.advance(unseen.stop, judged=False))
        self._ledger.add_spans(timeline.advance(finder.judged_line, judged=True))
        shifts.forget_before(finder.judged_line)

    def _rule(self, kernels: list[Kernel], shift: Shift) -> Iterator[Verdict]:
        """Runs the model on as many at once as can be done before their lines go stale."""
        judge = shift.judge
        while kernels:
            age = self._age()
            seconds_left = (STALE - age) * self._budget_ns / 1e9 if age <= OVERLOAD else 0
            if count := shift.pace.batch(len(kernels), seconds_left):
                yield from judge.judge_all(kernels[:count])
            else:
                yield judge.refuse(kernels[0], kernels[0].flaw or Reason.OVERLOAD)
            kernels = kernels[count or 1 :]

    def _sight(
        self, kernel: Kernel, verdict: Verdict, lot: str | None, timeline: Timeline
    ) -> Sighting:
        latency_ms = (self._now_ns() - timeline.stamp(kernel.closed_line).t_ns) / 1e6
        verdict = replace(
            verdict,
            time=datetime.now(UTC),
            lot=lot,
            stream=self.stream.id,
            latency_ms=round(max(latency_ms, 0), 3),
        )
        return Sighting(verdict, *map(timeline.stamp, (verdict.first_line, verdict.last_line)))
