"""What lies on the belt during a trial."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from beltsort.config import ReplaySource, SimulatorSource
from beltsort.errors import ConfigError
from beltsort.simulator.materials import PRODUCTS
from beltsort.simulator.scene import Scene


@dataclass(frozen=True, kw_only=True)
class Load:
    """What is left out is as the line has it, or else as in the reference load."""

    capture: Path | None = None
    """Played over and over, in place of simulated kernels."""
    bands: int | None = None
    product: str | None = None
    load: float | None = None
    coverage: float | None = None
    touching_rate: float | None = None
    defect_rate: float | None = None

    def __post_init__(self) -> None:
        if self.product is not None:
            Scene(product=self.product)  # It refuses one that it does not know.
        if self.load is not None and self.coverage is not None:
            raise ConfigError("--load and --coverage both say how full the belt is; give one")

    def simulated(self, source: SimulatorSource) -> SimulatorSource:
        """The source with these kernels, and all that its scene leaves unsaid written out."""
        given = source.model_dump(exclude_none=True) | self._given()
        scene = Scene(**{name: given[name] for name in given.keys() & Scene.__dataclass_fields__})
        profile = scene.profile
        settled = {
            "load": scene.load,
            "samples": profile.samples,
            "wavelengths_nm": profile.wavelengths_nm,
            "line_rate_hz": source.line_rate_hz or profile.line_rate_hz,
        }
        if self.bands is not None:
            settled["wavelengths_nm"] = profile.multi_roi_nm(self.bands)
        if self.coverage is not None:
            area_px = kernel_area_mm2(scene.product) / profile.pixel_mm**2
            settled["load"] = 1000 * self.coverage * profile.samples / area_px
        kept = given.keys() & SimulatorSource.model_fields
        return SimulatorSource.model_validate({name: given[name] for name in kept} | settled)

    def replayed(self, source: ReplaySource) -> ReplaySource:
        if clashes := list(self._given().keys() - {"capture"}):
            option = "--" + clashes[0].replace("_", "-")
            raise ConfigError(f"{source.path} decides what lies on the belt; leave out {option}")
        return source.model_copy(update={"loop": True})

    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def kernel_area_mm2(product: str) -> float:
    return math.pi / 4 * PRODUCTS[product].length_mm * PRODUCTS[product].width_mm
