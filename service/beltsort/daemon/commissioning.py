"""The valve tests, as the ejector runs them: a sweep, and a pulse at a test piece."""

from typing import NamedTuple

from beltsort.config import Config
from beltsort.daemon.questions import Question
from beltsort.daemon.requests import AimAtPiece, EndTest, SweepValves
from beltsort.ejection.actuator import numbers
from beltsort.ejection.report import Report
from beltsort.ejection.sorter import Sorter
from beltsort.ejection.sweep import Sweep
from beltsort.errors import RefusalError
from beltsort.status import AimedPiece
from beltsort.verdict import Reason


class _Waiting(NamedTuple):
    question: Question
    until_ns: int


class Commissioning:
    def __init__(self, config: Config, sorter: Sorter) -> None:
        self._field_of_view_mm, self._sorter = config.line.field_of_view_mm, sorter
        self._waiting: _Waiting | None = None

    def ask(self, question: Question, link_fault: str | None, now_ns: int) -> None:
        self.end("it was ended, or another has begun")
        if isinstance(question.request, EndTest):
            question.answer(None)
            return
        try:
            every = numbers(self._sorter.require_testable().all)
            if link_fault:
                raise RefusalError(f"no valve can be tested: {link_fault}")
            match question.request:
                case SweepValves() as request:
                    question.answer(self._sweep(request, every, now_ns))
                case AimAtPiece(patience_s=patience_s):
                    self._waiting = _Waiting(question, now_ns + round(patience_s * 1e9))
        except RefusalError as refusal:
            question.answer(refusal)

    def see(self, report: Report, now_ns: int) -> None:
        """Fires at the first whole piece, if one is awaited."""
        if not (waiting := self._waiting):
            return
        whole = (one for one in report.sightings if one.verdict.reason is not Reason.INCOMPLETE)
        if now_ns > waiting.until_ns:
            self.end("; ".join(["no piece was seen in time", *report.faults]))
        elif sighting := next(whole, None):
            share = (sighting.verdict.centroid_sample + 0.5) / report.samples
            self._waiting = None
            waiting.question.answer_by(
                lambda: AimedPiece(
                    across_mm=round(share * self._field_of_view_mm, 1),
                    valves=tuple(numbers(self._sorter.aim(sighting))),
                )
            )

    def end(self, why: str) -> None:
        self._sorter.end_tests()
        if self._waiting:
            self._waiting.question.answer(RefusalError(f"the test is off: {why}"))
        self._waiting = None

    def _sweep(self, request: SweepValves, every: list[int], now_ns: int) -> float:
        valves = request.valves or tuple(every)
        if unknown := set(valves) - set(every):
            raise RefusalError(f"there is no valve {min(unknown)}; they are 0 to {every[-1]}")
        pulse_ns, every_ns = round(request.pulse_ms * 1e6), round(request.every_ms * 1e6)
        sweep = Sweep(valves=valves, start_ns=now_ns, pulse_ns=pulse_ns, every_ns=every_ns)
        self._sorter.sweep(sweep)
        return len(valves) * request.every_ms / 1000
