"""A stream's encoder. Where lines carry no count, it triggers them: their number is the count."""

from beltsort import wire
from beltsort.config import LineSettings


class Encoder:
    def __init__(self) -> None:
        self.counts_per_line = 0.0
        self.ran_on = False
        """Whether the hellos since the last lines show the belt moving."""
        self._line: int | None = None
        self._count = self._slope = 0.0
        self._idle_count: float | None = None
        self._triggers = False

    def count(self, line: int) -> float:
        """At one of the newest lines."""
        return self._count + (line - (self._line or 0)) * self.counts_per_line

    def follow(self, header: wire.Exposures) -> None:
        self._triggers = header.encoder is None
        count = header.first_line if header.encoder is None else header.encoder
        if self._triggers:
            self.counts_per_line = 1
        elif self._line is not None and header.first_line > self._line:
            slope = max(count - self._count, 0) / (header.first_line - self._line)
            # One steep step is belt that passed in a pause, not a faster belt.
            self.counts_per_line, self._slope = min(slope, self._slope), slope
        self._line, self._count = header.first_line, count
        self.ran_on, self._idle_count = False, None

    def greet(self, hello: wire.Hello) -> None:
        if self._idle_count is None:
            self._idle_count = hello.encoder
        self.ran_on = hello.encoder != self._idle_count

    def fault(self, line: LineSettings, camera: wire.Camera) -> str | None:
        """A sender that merely left the count out must not pass for a triggered camera."""
        if not (line.mm_per_count and self._triggers):
            return None
        speed_mm_s = line.mm_per_count * camera.line_rate_hz
        if 0.5 <= speed_mm_s / line.belt_speed_mm_s <= 2:
            return None
        return (
            f"the lines carry no `encoder`, and at one count a line the belt would run at "
            f"{speed_mm_s:.3g} mm/s; send the count, or mend `line.mm_per_count`"
        )
