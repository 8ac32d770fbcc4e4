"""What a running line's processes can be asked to do. Each travels in a `Question`, unless said."""

from dataclasses import dataclass
from typing import Any

from beltsort.status import ReferenceKind


@dataclass(frozen=True)
class Stage:
    """Asks the acquisition process to change some of the simulator's `Staging`."""

    changes: dict[str, Any]


@dataclass(frozen=True)
class WhichCamera:
    """Asks the inspector for the last `Camera` that said hello, if any did."""


@dataclass(frozen=True)
class Glimpse:
    """Asks the inspector for the camera, and for the newest line with its number."""


@dataclass(frozen=True)
class TakeReference:
    """Asks the inspector to take one from the live lines."""

    kind: ReferenceKind


@dataclass(frozen=True)
class Tap:
    """Asks the inspector for a copy of every line."""

    endpoint: str


@dataclass(frozen=True)
class KeepFilming:
    """Has the inspector send strips of the belt to the API. It is sent bare, and not answered."""

    until_ns: int


@dataclass(frozen=True)
class SweepValves:
    """Asks the ejector to open one valve after another."""

    valves: tuple[int, ...]
    """All of them, if it is empty."""
    pulse_ms: float
    every_ms: float


@dataclass(frozen=True)
class AimAtPiece:
    """Asks the ejector to fire at the next whole object."""

    patience_s: float


@dataclass(frozen=True)
class EndTest:
    """Asks the ejector to end either valve test."""
