"""Turns a camera's frame ids and timestamps into line numbers and times. It reads no clock."""

from beltsort.acquisition.clock import SenderClock
from beltsort.errors import CameraError

FRAME_IDS = 65535
"""Ids run from 1 to this, then start again at 1. Those that never wrap count the same way."""


class LineCounter:
    """Counts exposures from the first frame on, so that a frame which never came leaves a gap."""

    def __init__(self) -> None:
        self._line = 0
        self._frame_id: int | None = None

    def line(self, frame_id: int) -> int:
        if self._frame_id is not None:
            step = (frame_id - self._frame_id) % FRAME_IDS
            if not 0 < step <= FRAME_IDS // 2:
                raise CameraError(
                    f"sent frame {frame_id} after frame {self._frame_id}, so its count is lost; "
                    "check that nothing else restarts it"
                )
            self._line += step
        self._frame_id = frame_id
        return self._line


class LineClock:
    """The camera's timestamps space the lines, and the quickest frame anchors them to our clock.

    `lag_ns` is the least time from the middle of an exposure to the arrival of its whole frame.
    """

    def __init__(self, lag_ns: int) -> None:
        self._lag_ns = lag_ns
        self._clock = SenderClock(local=False)
        self._stamp_ns = self._t_ns = 0

    def t_ns(self, stamp_ns: int, arrived_ns: int) -> int:
        # A camera clock that is set forward looks like a quick frame, and so anchors itself.
        if stamp_ns <= self._stamp_ns:
            self._clock = SenderClock(local=False)
        self._clock.observe(stamp_ns, arrived_ns)
        self._stamp_ns = stamp_ns
        self._t_ns = max(stamp_ns + self._clock.offset_ns - self._lag_ns, self._t_ns + 1)
        return self._t_ns
