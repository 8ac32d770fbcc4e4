"""Sends all that a source gives: one stream, or one for each connection to a camera."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol, runtime_checkable

from beltsort.acquisition.sender import Sender
from beltsort.acquisition.source import Source


@runtime_checkable
class Reconnecting(Protocol):
    fault: str | None
    """Why there is no connection."""

    def connections(self, running: Callable[[], bool]) -> Iterator[Source]: ...

    def expose(self, exposure_ms: float) -> None: ...


class Feed:
    """Its counts run on from one stream to the next."""

    def __init__(self, source: Source | Reconnecting, endpoint: str, keys: Path | None) -> None:
        self.sender: Sender | None = None
        """The latest stream's."""
        self.source: Source | None = None
        self._source, self._endpoint, self._keys = source, endpoint, keys
        self._sent_before = self._dropped_before = 0

    @property
    def fault(self) -> str | None:
        return self._source.fault if isinstance(self._source, Reconnecting) else None

    @property
    def lines_sent(self) -> int:
        return self._sent_before + (self.sender.lines_sent if self.sender else 0)

    @property
    def lines_dropped(self) -> int:
        return self._dropped_before + (self.sender.lines_dropped if self.sender else 0)

    def run(self, running: Callable[[], bool]) -> None:
        given = self._source
        for source in given.connections(running) if isinstance(given, Reconnecting) else [given]:
            self._sent_before, self._dropped_before = self.lines_sent, self.lines_dropped
            self.source = source
            self.sender = Sender(source, self._endpoint, self._keys, running)
            self.sender.run()
