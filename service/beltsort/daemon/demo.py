"""A whole simulated line that needs no set-up."""

from pathlib import Path

from beltsort.config import Config
from beltsort.errors import ConfigError
from beltsort.simulator.profiles import FIELD_OF_VIEW_MM, PROFILES
from beltsort_models import METHODS, bundled

BELT_SPEED_MM_S = PROFILES["fx17"].pixel_mm * PROFILES["fx17"].line_rate_hz
"""The FX17's full rate with square pixels. Another camera keeps up with the same belt."""


def demo_config(state_dir: Path, camera: str, port: int, method: str = "patch-lda") -> Config:
    if camera not in PROFILES:
        raise ConfigError(f"there is no camera {camera!r}; choose from {', '.join(PROFILES)}")
    if method not in METHODS[camera]:
        choices = ", ".join(METHODS[camera])
        raise ConfigError(f"there is no demo model {method!r} for {camera}; choose from {choices}")
    line_rate_hz = BELT_SPEED_MM_S / PROFILES[camera].pixel_mm
    return Config.model_validate(
        {
            "line": {
                "name": f"simulated-{camera}",
                "state_dir": state_dir,
                "belt_speed_mm_s": BELT_SPEED_MM_S,
                "field_of_view_mm": FIELD_OF_VIEW_MM,
            },
            "source": {"kind": "simulator", "camera": camera, "line_rate_hz": line_rate_hz},
            "model": {"path": bundled(camera, method)},
            "actuator": {"kind": "simulator", "valve_delay_ms": 2},
            "api": {"port": port},
        }
    )
