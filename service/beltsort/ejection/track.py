"""Follows the belt from the scan line to the nozzles: which of it is judged, and which is not."""

import math

from beltsort.ejection.account import Account
from beltsort.ejection.alarms import Mishap
from beltsort.ejection.coverage import Coverage
from beltsort.ejection.journal import Journal, Note
from beltsort.ejection.odometer import Odometer
from beltsort.ejection.pulses import JET_MM
from beltsort.ejection.report import Report, Span
from beltsort.ejection.unseen import Fate, Stretch

_ROUNDING_MM = 0.001


class Track:
    def __init__(self, odometer: Odometer, account: Account, journal: Journal) -> None:
        self.coverage = Coverage()
        self._odometer, self._account, self._journal = odometer, account, journal
        self._unseen = account.unseen
        self._number = -1
        self._trusted_from_mm = self._passed_mm = -math.inf
        self._note(self._unseen.give_up())  # Whatever an earlier ejector was following.

    def take(self, report: Report, nozzles_mm: float) -> None:
        if report.number != self._number + 1 and report.reported_to:
            # The reports that were lost may have held rejects.
            self.distrust(self._odometer.position_mm(report.reported_to))
        self._number = report.number
        if report.stream and report.spans:
            for span in (*self._gap(report.stream, report.spans[0]), *report.spans):
                self._account.add_span(span)
                self._cover(report.stream, span, nozzles_mm)
        if report.ended:
            self._unseen.close()

    def distrust(self, before_mm: float) -> None:
        """Belt before this place is unseen, whatever later reports say of it."""
        self._trusted_from_mm = max(self._trusted_from_mm, before_mm)

    def lose(self) -> None:
        """For when it is no longer known where the belt in flight is."""
        self.coverage = Coverage()
        self._trusted_from_mm = self._passed_mm = -math.inf
        self._note(self._unseen.give_up())

    def end_silence(self, nozzles_mm: float) -> None:
        """For a daemon that stops while the camera is silent: no later line will tell of it."""
        stream, mark = self._account.stream, self._account.mark
        if stream and mark and (start_mm := self._odometer.position_mm(mark)) < nozzles_mm:
            lines = range(mark.line, mark.line)
            self._unseen.extend(
                Stretch(stream, lines, mark.t_ns, start_mm=start_mm, stop_mm=nozzles_mm)
            )

    def pass_by(self, nozzles_mm: float, sure_mm: float, fate: Fate, now_ns: int) -> None:
        """`fate` is what any unseen belt has met at the nozzles since the last call."""
        unseen_mm = self.coverage.unseen_mm(self._passed_mm, nozzles_mm)
        if fate is Fate.DIVERTED and unseen_mm > _ROUNDING_MM:
            self._unseen.went_by(fate, nozzles_mm)
        elif fate is Fate.PASSED and unseen_mm > JET_MM:
            self._unseen.went_by(fate, nozzles_mm)
            self._account.alarms.count(Mishap.UNSEEN_PASSED, now_ns)
        self._passed_mm = nozzles_mm
        self.coverage.forget(sure_mm)
        self._note(self._unseen.notes(sure_mm))

    def pass_without_valves(self, nozzles_mm: float) -> None:
        self._unseen.went_by(Fate.PASSED, math.inf)
        self.coverage.forget(nozzles_mm)
        self._note(self._unseen.notes(math.inf))

    def _gap(self, stream: str, first: Span) -> list[Span]:
        """What no report has told of, because a process or the stream has changed."""
        account = self._account
        before, mark, account.stream = account.stream, account.mark, stream
        if not mark or mark == first.start:
            return []
        if stream == before:
            return [Span(mark, first.start, False)] if mark.line <= first.start.line else []
        self._unseen.close()
        start_mm, stop_mm = map(self._odometer.position_mm, (mark, first.start))
        self._unseen.extend(
            Stretch(
                stream=stream,
                lines=range(0),
                since_ns=mark.t_ns,
                start_mm=start_mm if start_mm < stop_mm else -math.inf,
                stop_mm=stop_mm,
                cause=f"belt ran on after stream {before}",
            )
        )
        self._unseen.close()
        return []

    def _cover(self, stream: str, span: Span, nozzles_mm: float) -> None:
        """Only belt that is judged before it reaches the nozzles counts as seen."""
        lines = range(span.start.line, span.stop.line)
        start_mm, stop_mm = map(self._odometer.position_mm, (span.start, span.stop))
        seen_from_mm = max(start_mm, nozzles_mm, self._trusted_from_mm)
        wholly = not span.judged or start_mm < seen_from_mm >= stop_mm
        if wholly or seen_from_mm > start_mm:
            share = 1 if wholly else (seen_from_mm - start_mm) / (stop_mm - start_mm)
            self._unseen.extend(
                Stretch(
                    stream=stream,
                    lines=lines[: math.ceil(share * len(lines))],
                    since_ns=span.start.t_ns,
                    start_mm=start_mm,
                    stop_mm=stop_mm if wholly else seen_from_mm,
                )
            )
        if not wholly:
            self._unseen.close()
            self.coverage.add(seen_from_mm, stop_mm)

    def _note(self, notes: list[Note]) -> None:
        for note in notes:
            self._journal.note(note)
