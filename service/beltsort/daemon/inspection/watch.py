"""Inspects one stream: its references, its lines, and what is shed when time runs short."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from beltsort.acquisition.references import References
from beltsort.acquisition.source import Exposed
from beltsort.acquisition.streams import Stream
from beltsort.arrays import Floats
from beltsort.config import Config
from beltsort.daemon.inspection.ledger import Ledger
from beltsort.daemon.inspection.light import alarms, guarded_finder
from beltsort.daemon.inspection.timeline import Timeline
from beltsort.ejection.report import Sighting, Stamp
from beltsort.errors import CaptureError, ModelError, WireError
from beltsort.model.pace import Pace
from beltsort.model.session import Model
from beltsort.pipeline.finder import Found
from beltsort.pipeline.guarded import GuardedFinder
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.lookout import Lookout
from beltsort.status import Alarm, ReferenceKind
from beltsort.verdict import Reason, Verdict
from beltsort.wire import BREAK_NS, Counts

# Ages, as shares of the time from the scan line to the valves.
OVERLOAD, STALE = 0.5, 0.75
"""Past the first, kernels are rejected unasked; past the second, lines are not even looked at."""
AHEAD_NS = 60_000_000_000


class Watch:
    def __init__(
        self,
        stream: Stream,
        config: Config,
        model: Model | None,
        pace: Pace | None,
        ledger: Ledger,
        now_ns: Callable[[], int],
    ) -> None:
        self.stream = stream
        self._line, self._budget_ns = config.line, config.budget_s * 1e9
        self._model, self._pace, self._ledger, self._now_ns = model, pace, ledger, now_ns
        self.references = References.of(config, stream.camera, now_ns())
        self.paused: str | None = None
        """Why lines are not to be looked at for now."""
        self._timeline: Timeline | None = None
        self._pipeline: tuple[GuardedFinder, Judge] | None = None
        self._misfit: str | None = None
        self._shedding = False
        self._parked: Exposed | None = None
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
            return ["the camera is sending no lines"]
        if self.lookout and self.lookout.fault:
            return [self.lookout.fault]
        load_per_s = self._line.load_per_s(self.stream.camera.line_rate_hz)
        if self._pace and (slow := self._pace.too_slow(load_per_s, self._budget_ns / 1e9)):
            return [slow]
        known = not self._pipeline or self._pipeline[0].belt_known
        return [] if known else ["the belt's look has not been learned yet; it must show"]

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
        if first.t_ns > self._now_ns() + AHEAD_NS:
            raise WireError("`t_ns` lies in the future; send the monotonic clock, not the date")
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
        finder, judge = self._pipeline
        for block in filter(None, (self._parked, exposed)):
            self._settle(finder.push(block.first_line, block.lines), finder, judge)
        self._parked = None

    def wait(self) -> None:
        """With no lines coming, open kernels are rejected while they can still be hit."""
        overdue = self._age() > OVERLOAD and not self._awaiting_belt()
        if self._pipeline and self._pipeline[0].belt_known and overdue:
            self._break_off()

    def finish(self, exposures: int = 0) -> None:
        """Accounts for every line so far, and for any of the `exposures` that never came."""
        self._parked = None
        self._break_off()
        if timeline := self._timeline:
            self._ledger.add_spans(timeline.advance(max(timeline.next_line, exposures), False))

    def _awaiting_belt(self) -> bool:
        """Whether a lack of lines means no more than that the belt stands."""
        stream = self.stream
        by_encoder = self._line.mm_per_count is not None
        return by_encoder and not (stream.silent(self._now_ns()) or stream.encoder.ran_on)

    def _obstacle(self) -> str | None:
        if not self.stream.clock.settled:
            return "the sender's clock has not settled"
        if fault := self.stream.encoder.fault(self._line, self.stream.camera):
            return fault
        return self.paused or self._misfit or self.references.fault(self._now_ns())

    def _age(self) -> float:
        """Of the newest line."""
        return (self._now_ns() - mark.t_ns) / self._budget_ns if (mark := self.mark) else 0

    def _recalibrate(self) -> None:
        self.finish()
        model, calibration, camera = self._model, self.references.calibration, self.stream.camera
        if model and model.card.simulated and not camera.simulated:
            self._misfit = (
                f"model {model.id} knows only simulated kernels, and this stream is real; "
                "train a model on your own product"
            )
        elif model and calibration:
            finder = guarded_finder(self.references, model.card.finding, self._line, camera)
            try:
                self._pipeline = finder, Judge(model, calibration)
            except ModelError as error:
                self._misfit = str(error)

    def _break_off(self) -> None:
        if self._pipeline:
            finder, judge = self._pipeline
            self._settle(finder.finish(), finder, judge)

    def _settle(self, found: Found, finder: GuardedFinder, judge: Judge) -> None:
        """Verdicts first: belt counts as judged only once its rejects are on their way."""
        if not (timeline := self._timeline):
            return
        for kernel, verdict in zip(found.kernels, self._rule(found.kernels, judge), strict=True):
            self._ledger.add_sighting(self._sight(kernel, verdict, timeline))
        if finder.first_line is None:
            return
        self._ledger.add_spans(timeline.advance(finder.first_line, judged=False))
        for unseen in found.unseen:
            self._ledger.add_spans(timeline.advance(unseen.start, judged=True))
            self._ledger.add_spans(timeline.advance(unseen.stop, judged=False))
        self._ledger.add_spans(timeline.advance(finder.judged_line, judged=True))

    def _rule(self, kernels: list[Kernel], judge: Judge) -> Iterator[Verdict]:
        """Runs the model on as many at once as can be done before their lines go stale."""
        while kernels and self._pace:
            age = self._age()
            seconds_left = (STALE - age) * self._budget_ns / 1e9 if age <= OVERLOAD else 0
            if count := self._pace.batch(len(kernels), seconds_left):
                yield from judge.judge_all(kernels[:count])
            else:
                yield judge.refuse(kernels[0], kernels[0].flaw or Reason.OVERLOAD)
            kernels = kernels[count or 1 :]

    def _sight(self, kernel: Kernel, verdict: Verdict, timeline: Timeline) -> Sighting:
        latency_ms = (self._now_ns() - timeline.stamp(kernel.closed_line).t_ns) / 1e6
        verdict = replace(
            verdict,
            time=datetime.now(UTC),
            stream=self.stream.id,
            latency_ms=round(max(latency_ms, 0), 3),
        )
        return Sighting(verdict, *map(timeline.stamp, (verdict.first_line, verdict.last_line)))
