"""The snapshot that each process sends as its heartbeat. `/v1/status` and `/metrics` read these.

Lines, verdicts and ejections count from the daemon's start, the rest from their process's.
The defaults describe a process not yet heard from.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

from beltsort.verdict import Reason

LATENCY_BUCKETS_MS = (1, 2, 3, 5, 7.5, 10, 15, 20, 30, 50, 100, 250, 1000)
"""Upper bounds, ends included."""


class Mode(StrEnum):
    """`observe` gives verdicts but no air. Outside `sort`, `ready` is down."""

    SORT = "sort"
    OBSERVE = "observe"
    STOP = "stop"


@dataclass(frozen=True, slots=True, kw_only=True)
class Alarm:
    """Something that needs a person, whether or not `ready` is up."""

    code: str
    """Stays the same while it stands, though the words may change."""
    words: str
    advice: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SimulatorScore:
    """What the simulated valves really blew off, judged against the simulator's truth."""

    bad: int = 0
    bad_ejected: int = 0
    good: int = 0
    good_ejected: int = 0


Fed = Literal["mix", "empty", "good", "patch", "stale", "foreign", "damp", "gauge"]
"""What the simulator feeds: the usual mix, nothing, or only objects of one label."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Staging:
    """What a person has done to the simulated line."""

    lamp: float = 1
    """Its share of the usual light."""
    shutter_closed: bool = False
    tile: bool = False
    """Whether the white tile lies across the view."""
    defocus_px: float = 0
    """The standard deviation of the lens's blur across the belt."""
    drop: float = 0
    """The share of each second's lines that the camera never sends."""
    feed: Fed = "mix"
    extra_foreign: float = 0
    """Added to the mix's share of foreign objects."""
    extra_damp: float = 0
    """The share of the mix's kernels that are damp, a defect that no bundled model knows."""
    fed_from_line: int = 0
    """Objects that begin at this line or later are of the present feed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AcquisitionStatus:
    source: str | None = None
    lines_sent: int = 0
    lines_dropped: int = 0
    """Exposed but not sent: they came broken, or the inspector was not taking them."""
    fault: str | None = None
    """Why there is no connection to the camera."""
    score: SimulatorScore | None = None
    staging: Staging | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelStatus:
    id: str
    method: str
    simulated: bool
    provider: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Latencies:
    """A histogram of the time from exposure to decision."""

    counts: tuple[int, ...] = (0,) * (len(LATENCY_BUCKETS_MS) + 1)
    """Verdicts in each of `LATENCY_BUCKETS_MS` (not cumulative), then those above the last."""
    sum_ms: float = 0.0
    bounds_ms: tuple[float, ...] = LATENCY_BUCKETS_MS


ReferenceKind = Literal["dark", "white"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ReferenceStatus:
    kind: ReferenceKind
    time: datetime
    expires: datetime
    exposure_ms: float


@dataclass(frozen=True, slots=True, kw_only=True)
class InspectorStatus:
    stream: str | None = None
    camera: str | None = None
    simulated: bool = False
    """Whether the stream says that it is simulated."""
    model: ModelStatus | None = None
    calibration: str | None = None
    references: tuple[ReferenceStatus, ...] = ()
    light: float | None = None
    """The belt's brightness over what it was when the white was new, where it is most off."""
    lines_inspected: int = 0
    lines_lost: int = 0
    accepted: int = 0
    rejected: dict[Reason, int] = field(default_factory=dict)
    latencies: Latencies = Latencies()
    revision: int = 0
    """Of the setup that it runs with."""
    evidence_skipped: int = 0
    bad_messages: int = 0
    """Messages that break the wire format or cannot be used."""
    last_bad_message: str | None = None
    dropped_messages: int = 0
    """Sound messages of another stream, or with repeated or late lines."""
    last_dropped_message: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class EjectorStatus:
    actuator: str | None = None
    fired: int = 0
    missed: int = 0
    scheduled: int = 0
    """Rejects on their way to the nozzles now."""
    observed: int = 0
    """Rejects that were given no pulse: outside `sort`, or without an actuator."""
    chosen_mode: Mode | None = None
    """The line is in `stop` instead while the PLC's `permit` is low."""
    reply_ms: float = 0
    realtime: bool = False
    """Whether the system granted real-time priority."""
    valve_pulses: tuple[int, ...] = ()
    """For each valve, the pulses aimed at kernels. Blowing off unseen belt does not count."""
    valves_across: tuple[float, float] | None = None
    """The outer edges of the first valve's lane and the last's, as shares of the view's width."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AimedPiece:
    """A test piece that the valves have been fired at."""

    across_mm: float
    """Its centre, from the edge of the view where sample 0 is."""
    valves: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class RecorderStatus:
    lot: str | None = None
    stored: int = 0
    waiting: int = 0
    """Verdicts handed over but not yet committed."""
    fault: str | None = None
    """Why verdicts cannot be stored."""
    evidence_bytes: int = 0
    disk_days_left: float | None = None
    """None while the records do not grow."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ForwardStatus:
    up: bool = False
    """Whether the last attempt to reach the plant's database succeeded."""
    fault: str | None = None
    forwarded: int = 0
    backlog: int = 0
    """Verdicts and events that are stored here, but not yet there."""
    lag_s: float = 0
    """The age of the oldest of them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LineStatus:
    """The whole line: the latest snapshot of each process."""

    name: str
    ready: bool
    reasons: tuple[str, ...]
    """Why `ready` is down. Empty while it is up."""
    mode: Mode
    alarms: tuple[Alarm, ...] = ()
    restarts: int = 0
    """Of processes that died or hung, since the daemon's start."""
    acquisition: AcquisitionStatus = AcquisitionStatus()
    inspector: InspectorStatus = field(default_factory=InspectorStatus)
    ejector: EjectorStatus = EjectorStatus()
    recorder: RecorderStatus = RecorderStatus()
    forward: ForwardStatus | None = None
    """None on a line that does not forward."""
