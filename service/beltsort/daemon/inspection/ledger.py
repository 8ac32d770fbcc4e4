"""What the inspector has yet to report. Each line and kernel enters once."""

from collections.abc import Iterable

from beltsort.ejection.report import Sighting, Span


class Ledger:
    def __init__(self) -> None:
        self._sightings: list[Sighting] = []
        self._spans: list[Span] = []

    def add_sighting(self, sighting: Sighting) -> None:
        self._sightings.append(sighting)

    def add_spans(self, spans: Iterable[Span]) -> None:
        for span in spans:
            last = self._spans[-1] if self._spans else None
            if last and (last.stop, last.judged) == (span.start, span.judged):
                self._spans[-1] = last._replace(stop=span.stop)
            else:
                self._spans.append(span)

    def drain(self) -> tuple[tuple[Sighting, ...], tuple[Span, ...]]:
        news = tuple(self._sightings), tuple(self._spans)
        self._sightings, self._spans = [], []
        return news
