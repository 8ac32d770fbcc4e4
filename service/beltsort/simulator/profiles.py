"""The cameras that can be simulated."""

from dataclasses import dataclass

import numpy as np

from beltsort.errors import ConfigError

FIELD_OF_VIEW_MM = 300.0
_REGION_ROWS = 4
_USEFUL_NM = 1010, 1660


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    samples: int
    wavelengths_nm: tuple[float, ...]
    full_scale: int
    line_rate_hz: float
    exposure_ms: float
    dark_counts: float
    read_noise_counts: float
    peak_snr: float
    """Signal over noise just below saturation, which sets the shot noise."""
    sensitive_nm: tuple[float, float]
    """Where the response has fallen to half, at either end."""
    pixel_mm: float
    """Pixels are square: the belt moves this far with each line."""

    def multi_roi_nm(self, bands: int) -> tuple[float, ...]:
        """So many of its wavelengths, in regions that are spread evenly over the useful range."""
        first, last = np.searchsorted(self.wavelengths_nm, _USEFUL_NM)
        if not 2 * _REGION_ROWS <= bands <= (most := (last - first) // 2):
            raise ConfigError(f"a multi-ROI stream has {2 * _REGION_ROWS} to {most} bands")
        starts = np.linspace(first, last, -(-bands // _REGION_ROWS)).astype(int)
        rows = np.add.outer(starts, range(_REGION_ROWS)).ravel()[:bands]
        return tuple(self.wavelengths_nm[row] for row in rows)


def _wavelengths_nm(first: float, last: float, bands: int, bow_nm: float) -> tuple[float, ...]:
    """A grating's bands are not evenly spaced: the middle one lies `bow_nm` short."""
    along = np.linspace(0, 1, bands)
    wavelengths = first + (last - first) * along - 4 * bow_nm * along * (1 - along)
    return tuple(wavelengths.round(2).tolist())


PROFILES = {
    "fx17": Profile(
        name="fx17",
        samples=640,
        wavelengths_nm=_wavelengths_nm(935.61, 1720.23, 224, bow_nm=3.5),
        full_scale=4095,
        line_rate_hz=670.0,
        exposure_ms=1.2,
        dark_counts=200,
        read_noise_counts=2.5,
        peak_snr=1000,
        sensitive_nm=(953, 1684),
        pixel_mm=FIELD_OF_VIEW_MM / 640,
    ),
    "n17e": Profile(
        name="n17e",
        samples=320,
        wavelengths_nm=_wavelengths_nm(866.0, 1701.0, 256, bow_nm=0),
        full_scale=16383,
        line_rate_hz=21.0,
        exposure_ms=20.0,
        dark_counts=900,
        read_noise_counts=20,
        peak_snr=500,
        sensitive_nm=(985, 1690),
        pixel_mm=FIELD_OF_VIEW_MM / 320,
    ),
}
