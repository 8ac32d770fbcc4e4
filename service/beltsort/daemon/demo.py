"""A whole simulated line that needs no set-up."""

from pathlib import Path

from beltsort.config import Config
from beltsort.daemon.mode import store_mode
from beltsort.errors import ConfigError
from beltsort.simulator.profiles import FIELD_OF_VIEW_MM, PROFILES, Profile
from beltsort.status import Mode
from beltsort_models import METHODS, bundled

BELT_SPEED_MM_S = PROFILES["fx17"].pixel_mm * PROFILES["fx17"].line_rate_hz
"""The FX17's full rate with square pixels. Another camera keeps up with the same belt."""
DISTANCE_MM = 150


def demo_rate_hz(camera: str) -> float:
    return round(BELT_SPEED_MM_S / _profile(camera).pixel_mm)


def demo_model(camera: str, method: str = "auto") -> Path:
    if method not in (methods := METHODS[_profile(camera).name]):
        choices = ", ".join(methods)
        raise ConfigError(f"there is no demo model {method!r} for {camera}; choose from {choices}")
    return bundled(camera, method)


def simulated_line(
    state_dir: Path,
    camera: str,
    model: Path | None,
    port: int,
    line_rate_hz: float | None = None,
    lines: int | None = None,
) -> Config:
    """The belt's speed follows the line rate. A faster belt has its nozzles further away."""
    line_rate_hz = line_rate_hz or demo_rate_hz(camera)
    speed_mm_s = line_rate_hz * _profile(camera).pixel_mm
    distance_mm = DISTANCE_MM * max(speed_mm_s / BELT_SPEED_MM_S, 1)
    return Config.model_validate(
        {
            "line": {
                "name": f"simulated-{camera}",
                "state_dir": state_dir,
                "belt_speed_mm_s": speed_mm_s,
                "field_of_view_mm": FIELD_OF_VIEW_MM,
            },
            "source": {
                "kind": "simulator",
                "camera": camera,
                "line_rate_hz": line_rate_hz,
                "lines": lines,
            },
            "model": {"path": model},
            "actuator": {
                "kind": "simulator",
                "distance_mm": distance_mm,
                "valve_delay_ms": 2,
                "real": {"distance_mm": distance_mm},
            },
            "records": {"evidence_mb": 200},  # The temporary folder may be in memory.
            "api": {"port": port},
        }
    )


def unboxed_line(state_dir: Path, camera: str, port: int) -> Config:
    """As a line is delivered: stopped, with an empty belt, no references and no model."""
    sections = simulated_line(state_dir, camera, None, port).model_dump()
    sections["source"] |= {"references": False, "feed": "empty"}
    sections["records"]["trays_mb"] = 1500
    config = Config.model_validate(sections)
    store_mode(config, Mode.STOP)
    return config


def _profile(camera: str) -> Profile:
    if camera not in PROFILES:
        raise ConfigError(f"there is no camera {camera!r}; choose from {', '.join(PROFILES)}")
    return PROFILES[camera]
