"""What the inspector has to report, and its running totals. Each line and kernel enters once."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from beltsort.ejection.report import Sighting, Span
from beltsort.status import LATENCY_BUCKETS_MS, Latencies
from beltsort.verdict import Decision, Reason


class Ledger:
    def __init__(self) -> None:
        self.lines_inspected = self.lines_lost = self.accepted = 0
        self.rejected = Counter[Reason]()
        self._latency_counts, self._latency_sum_ms = list(Latencies().counts), 0.0
        self._sightings: list[Sighting] = []
        self._spans: list[Span] = []

    @property
    def latencies(self) -> Latencies:
        return Latencies(counts=tuple(self._latency_counts), sum_ms=self._latency_sum_ms)

    def add_sighting(self, sighting: Sighting) -> None:
        verdict = sighting.verdict
        if verdict.decision is Decision.ACCEPT:
            self.accepted += 1
        else:
            self.rejected[verdict.reason] += 1
        latency_ms = verdict.latency_ms or 0
        self._latency_counts[bisect_left(LATENCY_BUCKETS_MS, latency_ms)] += 1
        self._latency_sum_ms += latency_ms
        self._sightings.append(sighting)

    def add_spans(self, spans: Iterable[Span]) -> None:
        for span in spans:
            lines = span.stop.line - span.start.line
            self.lines_inspected += lines * span.judged
            self.lines_lost += lines * (not span.judged)
            last = self._spans[-1] if self._spans else None
            if last and (last.stop, last.judged) == (span.start, span.judged):
                self._spans[-1] = last._replace(stop=span.stop)
            else:
                self._spans.append(span)

    def drain(self) -> tuple[tuple[Sighting, ...], tuple[Span, ...]]:
        news = tuple(self._sightings), tuple(self._spans)
        self._sightings, self._spans = [], []
        return news
