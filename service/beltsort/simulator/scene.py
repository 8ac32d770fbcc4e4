"""The scene: everything that decides what the simulated camera sees."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from beltsort.errors import ConfigError
from beltsort.simulator.materials import BELTS, PRODUCTS
from beltsort.simulator.profiles import PROFILES, Profile

DEFECTS = ("patch", "stale")
LABELS = ("good", *DEFECTS, "foreign")
"""Of the usual mix."""

_CHOICES: dict[str, Collection[str]] = {
    "camera": PROFILES,
    "product": PRODUCTS,
    "belt": BELTS,
    "only": (*LABELS, "damp", "gauge"),
}
_LIMITS = {
    "seed": 2**32 - 1,
    "load": 10_000,
    "touching_rate": 1,
    "defect_rate": 1,
    "foreign_rate": 1,
    "damp_rate": 1,
    "glint_rate": 1,
    "bad_element_rate": 0.005,
    "empty_lines": 10_000_000,
    "count": 100_000,
}
FINEST_MM, COARSEST_MM, NARROWEST_MM = 0.125, 1.5, 100
"""The pixels and the field of view within which every object can be drawn."""


@dataclass(frozen=True, kw_only=True)
class Scene:
    """The defaults are the reference load."""

    camera: str = "fx17"
    wavelengths_nm: tuple[float, ...] | None = None
    samples: int | None = None
    pixel_mm: float | None = None
    """These three take the place of the camera's own, for a multi-ROI stream or another camera."""
    product: str = "almonds"
    belt: str = "dark"
    seed: int = 0
    load: float = 150
    """Objects fed in 1,000 lines. Those that find no room on the belt are left out."""
    touching_rate: float = 0.1
    """The share of objects that lie in pairs and threes."""
    defect_rate: float = 0.04
    """The share of kernels that have a defect, half of them each of the `DEFECTS`."""
    foreign_rate: float = 0.01
    damp_rate: float = 0
    """The share of kernels that are damp, a defect that no bundled model was trained on."""
    glint_rate: float = 0.005
    """The share of objects with a highlight that saturates the sensor."""
    bad_element_rate: float = 0.002
    empty_lines: int = 128
    """Bare belt at the start. With 0 the belt is covered already, and line 0 cuts objects."""
    only: str | None = None
    """Every object has this label, as on a training tray."""
    count: int | None = None
    """The feed stops after this many objects."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in choices:
                raise ConfigError(
                    f"the simulator knows no {'label' if name == 'only' else name} {value!r}; "
                    f"choose from {', '.join(choices)}"
                )
        for name, limit in _LIMITS.items():
            if (value := getattr(self, name)) is not None and not 0 <= value <= limit:
                raise ConfigError(f"the simulator's {name} is {value}; give 0 to {limit}")
        if self.count and self.load < 1:
            raise ConfigError(f"a load of {self.load} is too low to count objects; give 1 or more")
        pixel_mm, samples = self.profile.pixel_mm, self.profile.samples
        if not FINEST_MM <= pixel_mm <= COARSEST_MM or round(samples * pixel_mm) < NARROWEST_MM:
            raise ConfigError(
                f"the simulator cannot draw {samples} samples of {pixel_mm:.3g} mm; it needs "
                f"pixels of {FINEST_MM} to {COARSEST_MM} mm, over {NARROWEST_MM} mm or more"
            )

    @property
    def profile(self) -> Profile:
        profile = PROFILES[self.camera]
        if nm := self.wavelengths_nm:
            rise_nm, fall_nm = profile.sensitive_nm
            sensitive_nm = min(rise_nm, min(nm) + 20), max(fall_nm, max(nm) - 40)
            profile = replace(profile, wavelengths_nm=tuple(sorted(nm)), sensitive_nm=sensitive_nm)
        samples, pixel_mm = self.samples or profile.samples, self.pixel_mm or profile.pixel_mm
        return replace(profile, samples=samples, pixel_mm=pixel_mm)
