"""What the inspector tells the ejector."""

from dataclasses import dataclass
from typing import NamedTuple

from beltsort.verdict import Verdict


class Stamp(NamedTuple):
    """A line, when it was exposed, and the encoder's count then."""

    line: int
    t_ns: int
    counts: float = 0


class Span(NamedTuple):
    """The belt from `start` up to `stop`. A camera's pause is a span of time without lines."""

    start: Stamp
    stop: Stamp
    judged: bool


class Sighting(NamedTuple):
    """A verdict, with the stamps of its kernel's first and last lines."""

    verdict: Verdict
    first: Stamp
    last: Stamp


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """Every reject in a judged span is in the same report or an earlier one."""

    number: int
    """Counts from 0 in each run of the inspector, so that a lost report is noticed."""
    t_ns: int
    faults: tuple[str, ...] = ()
    """Why nothing is being inspected."""
    stream: str | None = None
    ended: bool = False
    samples: int = 0
    sightings: tuple[Sighting, ...] = ()
    spans: tuple[Span, ...] = ()
    reported_to: Stamp | None = None
    """No kernel in an earlier report reaches beyond this."""
    reading: Stamp | None = None
    """The newest line whose time and count were measured rather than worked out."""
