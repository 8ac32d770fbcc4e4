"""The line that is measured: a config that leads to nothing outside a temporary folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from beltsort.captures.capture import Capture, open_capture
from beltsort.config import Config, ReplaySource, SimulatorSource, Valves
from beltsort.daemon.bench import valves
from beltsort.daemon.bench.load import Load
from beltsort.daemon.demo import demo_model, simulated_line
from beltsort.errors import ConfigError
from beltsort.model.folder import model_id, read_card
from beltsort.simulator.profiles import PROFILES

_EVIDENCE_MB = 200
"""The temporary folder may be in memory."""


@dataclass(frozen=True, kw_only=True)
class Subject:
    config: Config
    """Its belt and nozzles go with its source's line rate. Only what `at` gives is ever run."""
    camera_hz: float
    origin: str
    """Where the camera's shape and rate are from."""

    @classmethod
    def reference(cls, camera: str, model: Path | None, load: Load) -> Self:
        if load.bands and not model:
            raise ConfigError(
                f"no demo model reads only {load.bands} bands; write trays with `beltsort simulate "
                f"--bands {load.bands} --trays`, train on them, and give that as --model"
            )
        config = simulated_line(Path(), camera, model or demo_model(camera), 0)
        source = config.source
        assert isinstance(source, SimulatorSource)
        camera_hz = PROFILES[camera].line_rate_hz
        if load.capture:
            replay = ReplaySource(path=load.capture, line_rate_hz=source.line_rate_hz)
            config = harmless(config, load.replayed(replay))
            return cls(config=config, camera_hz=camera_hz, origin=f"a capture, as the {camera}'s")
        config = config.model_copy(update={"source": load.simulated(source)})
        return cls(config=config, camera_hz=camera_hz, origin=f"the simulated {camera}")

    @property
    def source(self) -> ReplaySource | SimulatorSource:
        assert isinstance(self.config.source, ReplaySource | SimulatorSource)
        return self.config.source

    @property
    def usual_hz(self) -> float:
        return self.source.line_rate_hz or self.camera_hz

    @property
    def shape(self) -> tuple[int, int]:
        """Bands and samples."""
        frame = self._capture or self.source
        assert not isinstance(frame, ReplaySource)
        return len(frame.wavelengths_nm or ()), frame.samples or 0

    @property
    def simulated(self) -> bool:
        """Whether the lines are."""
        return not self._capture or self._capture.simulated

    @property
    def model_id(self) -> str:
        assert self.config.model.path
        return model_id(read_card(self.config.model.path))

    @cached_property
    def _capture(self) -> Capture | None:
        if isinstance(source := self.source, ReplaySource):
            return open_capture(source.path, source.white, source.dark)
        return None

    def at(self, line_rate_hz: float, state_dir: Path, lines: int | None = None) -> Config:
        """The belt's speed and the feed follow the line rate. A faster belt has its nozzles
        further away. Only a simulated stream ends, after so many `lines`."""
        factor, sections = line_rate_hz / self.usual_hz, self.config.model_dump()
        line, source, actuator = sections["line"], sections["source"], sections["actuator"]
        line |= {"state_dir": state_dir, "belt_speed_mm_s": factor * line["belt_speed_mm_s"]}
        source["line_rate_hz"] = line_rate_hz
        if source["kind"] == "simulator":
            source["lines"] = lines
            line["kernels_per_s"] = max(source["load"] / 1000 * line_rate_hz, 1)
        elif line["kernels_per_s"]:
            line["kernels_per_s"] *= factor
        for manifold in (actuator, actuator.get("real", {})):
            if "distance_mm" in manifold:
                manifold["distance_mm"] *= max(factor, 1)
        return Config.model_validate(sections)


def harmless(config: Config, source: ReplaySource | SimulatorSource) -> Config:
    """Takes over only what is named here, so that no device, port or server can come along."""
    actuator: dict[str, object] = {"kind": "none"}
    if config.valves:
        manifold = config.valves.model_dump(include=set(Valves.model_fields))
        actuator = {"kind": "python", "path": valves.__file__, **manifold}
    evidence = config.records.model_dump(include={"evidence_rejected", "evidence_accepted"})
    return Config.model_validate(
        {
            # The lines of a trial bring no encoder, so valves are timed by the belt's top speed.
            "line": config.line.model_dump(exclude={"mm_per_count"}),
            "source": source.model_dump(exclude={"endpoint", "keys"}),
            "model": config.model,
            "actuator": actuator,
            "records": evidence | {"evidence_mb": min(config.records.evidence_mb, _EVIDENCE_MB)},
            "api": {"port": 0},
        }
    )
