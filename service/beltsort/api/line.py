"""What the routes need of the running line, so that the API never imports the daemon."""

from typing import Protocol

from beltsort.status import LineStatus, Mode


class Line(Protocol):
    def status(self) -> LineStatus:
        """The latest snapshots. Must not block."""

    def set_mode(self, mode: Mode) -> None:
        """Returns once the line has taken the mode, or raises `BeltsortError`."""
