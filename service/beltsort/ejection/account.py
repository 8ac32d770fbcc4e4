"""The line's sums. They are kept in one place so that they always add up, and outlive a crash."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field

from beltsort.ejection.alarms import Alarms, Mishap
from beltsort.ejection.endless import Endless
from beltsort.ejection.report import Span, Stamp
from beltsort.ejection.unseen import UnseenBelt
from beltsort.status import LATENCY_BUCKETS_MS, InspectorStatus, Latencies
from beltsort.verdict import Decision, Ejection, Reason, Verdict

_ALARMING = {Reason.OVERLOAD: Mishap.OVERLOAD, Reason.ERROR: Mishap.MODEL_ERROR}


@dataclass
class Account:
    """Only what reaches the ejector counts: a verdict lost on its way leaves its lines lost."""

    lines_inspected: int = 0
    lines_lost: int = 0
    accepted: int = 0
    rejected: Counter[Reason] = field(default_factory=Counter)
    ejections: Counter[Ejection] = field(default_factory=Counter)
    """Of the rejects, by their present state."""
    pulses: Counter[int] = field(default_factory=Counter)
    """By valve."""
    latency_counts: list[int] = field(default_factory=lambda: list(Latencies().counts))
    latency_sum_ms: float = 0
    stream: str | None = None
    mark: Stamp | None = None
    """How far that stream is accounted for."""
    unseen: UnseenBelt = field(default_factory=UnseenBelt)
    alarms: Alarms = field(default_factory=Alarms)
    endless: Endless = field(default_factory=Endless)

    def add_span(self, span: Span) -> None:
        lines = span.stop.line - span.start.line
        self.lines_inspected += lines * span.judged
        self.lines_lost += lines * (not span.judged)
        self.mark = span.stop

    def add_verdict(self, verdict: Verdict, now_ns: int) -> None:
        if verdict.decision is Decision.ACCEPT:
            self.accepted += 1
        else:
            self.rejected[verdict.reason] += 1
            self.ejections[verdict.ejection] += 1
        if mishap := _ALARMING.get(verdict.reason):
            self.alarms.count(mishap, now_ns)
        if self.endless.goes_on_in(verdict):
            self.alarms.count(Mishap.OVERSIZE, now_ns)
        latency_ms = verdict.latency_ms or 0
        self.latency_counts[bisect_left(LATENCY_BUCKETS_MS, latency_ms)] += 1
        self.latency_sum_ms += latency_ms

    def settle(self, outcome: Ejection, now_ns: int, rejects: int = 1) -> None:
        self.ejections[Ejection.SCHEDULED] -= rejects
        self.ejections[outcome] += rejects
        if outcome is Ejection.MISSED and rejects:
            self.alarms.count(Mishap.MISSED, now_ns, rejects)

    def miss_scheduled(self, now_ns: int) -> None:
        """For a new ejector: the pulses died with the old one."""
        self.settle(Ejection.MISSED, now_ns, self.ejections[Ejection.SCHEDULED])

    def inspected(self) -> InspectorStatus:
        return InspectorStatus(
            lines_inspected=self.lines_inspected,
            lines_lost=self.lines_lost,
            accepted=self.accepted,
            rejected=dict(self.rejected),
            latencies=Latencies(counts=tuple(self.latency_counts), sum_ms=self.latency_sum_ms),
        )
