"""Lamp, optics and sensor: from reflectance to counts."""

import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats, Mask
from beltsort.simulator import loops
from beltsort.simulator.materials import absorbance
from beltsort.simulator.profiles import Profile
from beltsort.simulator.scene import Scene

_WHITE_SHARE = 0.8
"""Of the sensor's range, at the white reference's brightest."""
_LARGEST_CLUSTER = 35
_NOISE_STEPS = 24
"""Steps of the int8 noise pool to one standard deviation."""


class Sensor:
    """Its fixed pattern and bad elements are the camera's, the same whatever the scene's seed."""

    def __init__(self, scene: Scene) -> None:
        profile = scene.profile
        rng = np.random.default_rng(profile.samples)
        shape = len(profile.wavelengths_nm), profile.samples
        span = profile.full_scale - profile.dark_counts
        gain = _WHITE_SHARE * span * _illumination(profile) * rng.normal(1, 0.015, shape)
        dark = profile.dark_counts * rng.normal(1, 0.03, shape)
        self.dead = _clusters(shape, scene.bad_element_rate / 2, rng)
        self.hot = _clusters(shape, scene.bad_element_rate / 2, rng) & ~self.dead
        gain[self.dead] = 0
        dark[self.hot] = profile.full_scale * rng.uniform(0.5, 1.5, self.hot.sum())

        read_variance = profile.read_noise_counts**2
        shot_variance = ((span / profile.peak_snr) ** 2 - read_variance) / span
        noise = rng.normal(0, _NOISE_STEPS, loops.NOISE_OFFSETS + profile.samples)
        self._response = loops.Response(
            gain=gain.round().astype(np.uint16),
            dark=dark.round().astype(np.uint16),
            noise=noise.round().clip(-127, 127).astype(np.int8),
            read_variance=read_variance / _NOISE_STEPS**2,
            shot_variance=shot_variance / _NOISE_STEPS**2,
            full_scale=float(profile.full_scale),
        )
        self._seed = scene.seed

    def expose(
        self, view: loops.View, optics: Floats, first_exposure: int, counts: NDArray[np.uint16]
    ) -> None:
        """Fills (lines, bands, samples). The noise depends only on the seed and the exposure."""
        keys = [hash((self._seed, first_exposure + line)) for line in range(len(counts))]
        loops.render(counts, view, optics, self._response, np.array(keys))


def _illumination(profile: Profile) -> NDArray[np.float64]:
    """(bands, samples), at most 1: a halogen lamp through glass and damp air, on InGaAs."""
    nm = np.array(profile.wavelengths_nm, np.float32)
    rise_nm, fall_nm = profile.sensitive_nm
    lamp = np.exp(-0.5 * ((nm - 1240) / 400) ** 2)
    window = 1 / (1 + np.exp((rise_nm - nm) / 9)) / (1 + np.exp((nm - fall_nm) / 9))
    air = np.exp(-absorbance(((1128, 10, 0.02), (1362, 8, 0.06), (1408, 24, 0.24)), nm))
    response = lamp * (0.02 + window) * air
    across = np.linspace(-1, 1, profile.samples)
    fall_off = 1 - 0.3 * (across - 0.08) ** 2
    return np.outer(response / response.max(), fall_off)


def _clusters(shape: tuple[int, int], share: float, rng: np.random.Generator) -> Mask:
    """Up to `share` of the elements: most are alone, a few in large clusters."""
    bad = np.zeros(shape, np.bool_)
    left = int(share * bad.size)
    while left:
        size = min(int(rng.zipf(2)), _LARGEST_CLUSTER, left)
        walk = rng.integers(shape) + rng.integers(-1, 2, (size, 2)).cumsum(axis=0)
        bad[tuple(walk.clip(0, np.subtract(shape, 1)).T)] = True
        left -= size
    return bad
