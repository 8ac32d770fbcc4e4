"""Which stream is live, and which of its lines are new. No sockets, and no clock of its own."""

from typing import Literal

import numpy as np

from beltsort import wire
from beltsort.acquisition.clock import SenderClock
from beltsort.acquisition.encoder import Encoder
from beltsort.acquisition.source import Exposed
from beltsort.errors import WireError

SILENT_NS = 1_500_000_000
"""Half as long again as the time between hellos."""
_JITTER_NS = 50_000_000
_MAX_LEAP_NS = 600_000_000_000


class Dropped(Exception):  # noqa: N818  (it is no error of anyone's)
    """A sound message that has no place in the live stream."""

    def __init__(self, kind: Literal["foreign", "late"], detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


class Stream:
    """Hands on its lines with bands in ascending order, and times on the daemon's clock."""

    def __init__(self, hello: wire.Hello, local: bool, now_ns: int) -> None:
        self.id = hello.stream
        self.clock = SenderClock(local)
        self.encoder = Encoder()
        self.ended = False
        self.fault: str | None = None
        """Set while its last `hello` says that its lines are no longer what they were."""
        self.heard_ns = self._lines_heard_ns = now_ns
        self._hello = hello
        ascending = tuple(sorted(hello.wavelengths_nm))
        self.camera = wire.Camera(**dict(hello) | {"wavelengths_nm": ascending})
        self._order = (
            None if ascending == hello.wavelengths_nm else np.argsort(hello.wavelengths_nm)
        )
        self._next_line: int | None = None
        self._block_ns = 0
        self._sent_ns = hello.t_ns

    def silent(self, now_ns: int) -> bool:
        return now_ns - self.heard_ns > SILENT_NS + self._block_ns

    def stalled(self, now_ns: int) -> bool:
        """Whether its lines have stopped, though hellos may go on."""
        return now_ns - self._lines_heard_ns > SILENT_NS + self._block_ns

    def between_blocks(self, now_ns: int) -> bool:
        """Whether its next block is not yet late."""
        return now_ns - self._lines_heard_ns <= self._block_ns + _JITTER_NS

    def greet(self, hello: wire.Hello, arrived_ns: int) -> None:
        changed = {name for name, value in hello if value != getattr(self._hello, name)}
        if changed := changed - {"t_ns", "line_rate_hz", "encoder"}:
            cause = f"a `hello` changed `{min(changed)}`; start a new stream for that"
            if hello.line_bytes == self.camera.line_bytes:  # Lines of another size are refused.
                self.fault = cause
            raise WireError(cause)
        self.fault = None
        self.clock.observe(hello.t_ns, arrived_ns)
        self.encoder.greet(hello)
        self.camera = self.camera.model_copy(update={"line_rate_hz": hello.line_rate_hz})

    def pixels(self, header: wire.Reference | wire.Exposures, payload: memoryview) -> wire.Counts:
        lines = wire.pixels(header, payload, self.camera)
        return lines if self._order is None else lines.take(self._order, axis=1)

    def new_lines(self, header: wire.Exposures, payload: memoryview, arrived_ns: int) -> Exposed:
        lines, period_ns = self.pixels(header, payload), self.camera.period_ns
        repeated = max(0, (self._next_line or 0) - header.first_line)
        if repeated >= header.lines:
            raise Dropped("late", f"line {header.first_line} came again, or after later ones")
        self._require_plausible(header.first_line, header.t_ns)
        self._next_line, self._lines_heard_ns = header.first_line + header.lines, arrived_ns
        self._block_ns = round(header.lines * period_ns)
        self._sent_ns = header.t_ns + round((header.lines - 1) * period_ns)
        self.clock.observe(self._sent_ns, arrived_ns)
        self.encoder.follow(header)
        t_ns = header.t_ns + self.clock.offset_ns + round(repeated * period_ns)
        return Exposed(header.first_line + repeated, t_ns, lines[repeated:])

    def end(self, header: wire.End, arrived_ns: int) -> None:
        self._require_plausible(header.lines, arrived_ns - self.clock.offset_ns)
        self.ended = True

    def _require_plausible(self, line: int, t_ns: int) -> None:
        """One wild line number would make all the true ones after it look late."""
        if self._next_line is None:
            return
        leap_ns = (line - self._next_line) * self.camera.period_ns
        if leap_ns > 2 * max(t_ns - self._sent_ns, 0) + _MAX_LEAP_NS:
            raise WireError(f"line {line} cannot follow line {self._next_line - 1} so soon")


class Streams:
    """One stream is live. Another takes over once that one has ended or gone silent."""

    def __init__(self, local: bool) -> None:
        self.live: Stream | None = None
        self._local = local
        self._waiting_id: str | None = None
        self._waiting: dict[str, wire.Message] = {}

    def admit(self, message: wire.Message, now_ns: int) -> list[wire.Message]:
        """What to act on: at a takeover, also the hello and references that came too early."""
        header, live = message.header, self.live
        if live and header.stream == live.id:
            if live.ended:
                raise Dropped("late", f"`{header.type}` came after the end of stream {live.id}")
            live.heard_ns = now_ns
            return [message]
        opening = isinstance(header, wire.Hello | wire.Reference)
        if opening:
            if header.stream != self._waiting_id:
                self._waiting_id, self._waiting = header.stream, {}
            self._waiting[header.type] = message
        if live and not (live.ended or live.silent(now_ns)):
            raise Dropped("foreign", f"stream {header.stream} sent while {live.id} was live")
        greeting = self._waiting.get("hello") if header.stream == self._waiting_id else None
        if not greeting or not isinstance(greeting.header, wire.Hello):
            raise Dropped("foreign", f"stream {header.stream} has sent no `hello`")
        self.live = Stream(greeting.header, self._local, now_ns)
        held, self._waiting = list(self._waiting.values()), {}
        return held if opening else [*held, message]
