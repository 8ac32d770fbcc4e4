"""What the routes need of the running line, so that the API never imports the daemon."""

from collections.abc import Sequence
from typing import Any, Protocol

from beltsort.pipeline.strip import Strip
from beltsort.recipe import Setup
from beltsort.status import AimedPiece, LineStatus, Mode, ReferenceKind, ReferenceStatus, Staging
from beltsort.wire import Camera, Counts


class Line(Protocol):
    pass_recorder: str
    """The module that a child process runs to record a pass of the belt."""

    def status(self) -> LineStatus:
        """The latest snapshots. Must not block."""

    def strips(self) -> list[Strip]:
        """Those since the last call. They are cut only while somebody calls. Must not block."""

    def set_mode(self, mode: Mode) -> None:
        """Returns once the line has taken the mode, or raises `BeltsortError`."""

    def prepare(self, setup: Setup) -> None:
        """Loads what it needs beside the running one, or raises `RefusalError`."""

    def take(self, setup: Setup) -> None:
        """Returns once the line runs with it, or raises `BeltsortError`."""

    def take_reference(self, kind: ReferenceKind) -> tuple[str | None, tuple[ReferenceStatus, ...]]:
        """The calibration's id and the references afterwards. Raises `RefusalError`."""

    def glimpse(self) -> tuple[Camera, int, Counts]:
        """The newest raw line, (bands, samples), behind its number. Raises `RefusalError`."""

    def test_valves(self, valves: Sequence[int], pulse_ms: float, every_ms: float) -> float:
        """Starts a sweep, and says how many seconds it takes. Raises `RefusalError`."""

    def aim_at_piece(self, patience_s: float) -> AimedPiece:
        """Waits for a piece, and fires at it as at a reject. Raises `RefusalError`."""

    def end_valve_test(self) -> None: ...

    def stage(self, changes: dict[str, Any]) -> Staging:
        """Changes some of the simulator's staging."""
