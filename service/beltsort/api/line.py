"""What the routes need of the running line, so that the API never imports the daemon."""

from typing import Any, Protocol

from beltsort.recipe import Setup
from beltsort.status import LineStatus, Mode, ReferenceKind, ReferenceStatus, Staging


class Line(Protocol):
    def status(self) -> LineStatus:
        """The latest snapshots. Must not block."""

    def set_mode(self, mode: Mode) -> None:
        """Returns once the line has taken the mode, or raises `BeltsortError`."""

    def prepare(self, setup: Setup) -> None:
        """Loads what it needs beside the running one, or raises `RefusalError`."""

    def take(self, setup: Setup) -> None:
        """Returns once the line runs with it, or raises `BeltsortError`."""

    def take_reference(self, kind: ReferenceKind) -> tuple[str | None, tuple[ReferenceStatus, ...]]:
        """The calibration's id and the references afterwards. Raises `RefusalError`."""

    def stage(self, changes: dict[str, Any]) -> Staging:
        """Changes some of the simulator's staging."""
