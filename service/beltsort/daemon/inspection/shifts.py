"""Which model and lot a kernel gets: those in force when its first line came."""

from typing import NamedTuple

from beltsort.daemon.inspection.loaded import Loaded
from beltsort.model.pace import Pace
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.kernel import Kernel


class Shift(NamedTuple):
    first_line: int
    lot: str | None
    judge: Judge
    pace: Pace


class Shifts:
    def __init__(self, calibration: Calibration, loaded: Loaded) -> None:
        self.calibration = calibration
        self._shifts: list[Shift] = []
        self.begin(0, loaded)

    def begin(self, first_line: int, loaded: Loaded) -> None:
        assert loaded.model
        assert loaded.pace
        judge = Judge(loaded.model, self.calibration)
        self._shifts.append(Shift(first_line, loaded.lot, judge, loaded.pace))

    def finder(self, max_lines: int) -> Finder:
        """The latest model's, since that one knows the product from the belt."""
        return self._shifts[-1].judge.finder(max_lines)

    def of(self, kernel: Kernel) -> Shift:
        begun = (one for one in reversed(self._shifts) if one.first_line <= kernel.place.first_line)
        return next(begun, self._shifts[0])

    def forget_before(self, line: int) -> None:
        """No kernel that begins before it is left to judge."""
        while len(self._shifts) > 1 and self._shifts[1].first_line <= line:
            del self._shifts[0]
