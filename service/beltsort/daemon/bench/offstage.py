"""A trial's camera with no clock: the same references and lines, as fast as they are asked for."""

from collections.abc import Iterator
from itertools import count

from beltsort.acquisition.references import KINDS, References
from beltsort.acquisition.replay import Replay
from beltsort.config import Config
from beltsort.pipeline.finder import STEP_LINES
from beltsort.simulator.source import Simulator
from beltsort.wire import Counts


class Offstage:
    def __init__(self, config: Config) -> None:
        settings = config.source
        assert settings.kind == "simulator" or settings.kind == "replay"
        self._source = Simulator(settings) if settings.kind == "simulator" else Replay(settings)
        self.camera = self._source.camera
        self.references = References(None, self.camera, max_age_ns=0, now_ns=0)
        for kind, lines in zip(KINDS, self._source.references() or (), strict=True):
            self.references.offer(kind, lines, now_ns=0)
        assert self.references.calibration
        self.calibration = self.references.calibration

    def blocks(self, lines: int) -> Iterator[tuple[int, Counts]]:
        """The first so many lines, each block with the number of its first."""
        source, line = self._source, 0
        for block in source.blocks() if isinstance(source, Replay) else _drawn(source):
            yield line, block[: lines - line]
            if (line := line + len(block)) >= lines:
                return


def _drawn(simulator: Simulator) -> Iterator[Counts]:
    for line in count(0, STEP_LINES):
        yield simulator.expose(line, STEP_LINES)
