"""A sorter on a made-up clock: at full speed a line and a millimetre each millisecond."""

from dataclasses import replace

from beltsort.config import Config
from beltsort.ejection.account import Account
from beltsort.ejection.actuator import Inputs
from beltsort.ejection.report import Report, Sighting, Span, Stamp
from beltsort.ejection.sorter import Sorter
from beltsort.status import Mode
from beltsort.verdict import Decision, Reason, Verdict

MS, DISTANCE, BLOCK, ALL, BLOW_AHEAD = 10**6, 100, 20, 0b1111, 5
LINE = {"name": "test", "state_dir": "unused", "belt_speed_mm_s": 1000, "field_of_view_mm": 40}
VALVES = {"kind": "modbus", "host": "127.0.0.1", "valves": 4, "distance_mm": DISTANCE}
REJECT = Verdict(
    first_line=0,
    last_line=10,
    first_sample=12,
    last_sample=18,
    centroid_line=5,
    centroid_sample=15,
    area_px=60,
    decision=Decision.REJECT,
    reason=Reason.MODEL,
    label="bad",
    score=1,
    model="m",
    calibration="c",
)
"""Under valve 1."""


class Table:
    """Each block of lines is `clear`, `lost`, `unreported`, or has a `reject` in lines 5 to 15."""

    def __init__(self, blocks, mode=Mode.SORT, line=None, **valves):
        line = LINE | {"max_unseen_s": 0.2} | (line or {})
        config = Config(line=line, source={"kind": "external"}, actuator=VALVES | valves)
        self.blocks, self.account = blocks, Account()
        self.sorter = Sorter(config, mode, self.account, self)
        self.ejections, self.notes = {}, []
        self.at_line = {}
        """The outputs as each line passed the nozzles."""
        self.inputs, self.now_ms, self._scanned_ms, self._number = Inputs(), 0, [], 0
        self._reported = 0

    def add(self, verdict, ticket):
        self.ejections[verdict.first_line] = verdict.ejection if ticket is None else ticket

    def settle(self, ticket, outcome):
        (line,) = (line for line, state in self.ejections.items() if state == ticket)
        self.ejections[line] = outcome

    def note(self, note):
        self.notes.append(note)

    @property
    def unseen(self):
        return [(note.lines, note.blown_off) for note in self.notes if note.kind == "unseen"]

    def run(self, lines=None, ms_per_line=1, **conditions):
        """By default, until the last block has passed the nozzles."""
        left = len(self.blocks) * BLOCK + DISTANCE - len(self._scanned_ms)
        for _ in range(left if lines is None else lines):
            self._scanned_ms.append(self.now_ms)
            self.at_line[len(self._scanned_ms) - 1 - DISTANCE] = self.wait(1, **conditions)
            self.wait(ms_per_line - 1, **conditions)
        return [outputs for line, outputs in self.at_line.items() if line >= 0]

    def wait(self, ms, acknowledged=True, frozen=False, reporting=True):
        """Time passes, but no belt does."""
        for _ in range(ms):
            now_ns = self.now_ms * MS + MS // 2
            if reporting and (self.now_ms % 10 == 0 or self._overdue):
                self._report(now_ns)
            if not frozen:
                self.sorter.sense(self.inputs, now_ns)
                self.outputs = self.sorter.outputs(now_ns, [] if acknowledged else ["no answer"])
                self.sorter.confirm(acknowledged, now_ns)
            self.now_ms += 1
        return self.outputs

    @property
    def _overdue(self):
        return (self._reported + 2) * BLOCK < len(self._scanned_ms)

    def _stamp(self, line):
        return Stamp(line, self._scanned_ms[line] * MS, line)

    def _report(self, now_ns):
        first, newest = self._reported * BLOCK, len(self._scanned_ms) - 1
        report = Report(number=self._number, t_ns=now_ns, stream="a", samples=40)
        report = replace(report, reading=self._stamp(newest), reported_to=self._stamp(first))
        self._number += 1
        if first + BLOCK <= newest:
            fate = self.blocks[self._reported] if self._reported < len(self.blocks) else "clear"
            self._reported += 1
            if fate == "unreported":
                return
            span = Span(self._stamp(first), self._stamp(first + BLOCK), fate != "lost")
            sightings = (self._reject(first + 5),) if fate == "reject" else ()
            report = replace(report, spans=(span,), sightings=sightings)
        self.sorter.take(report, now_ns)

    def _reject(self, first):
        verdict = replace(REJECT, first_line=first, last_line=first + 10, centroid_line=first + 5)
        return Sighting(verdict, self._stamp(first), self._stamp(first + 10))
