"""Random grain for the belt's surface and the kernels' skin."""

import numpy as np

from beltsort.arrays import Floats


def texture(shape: tuple[int, int], blur_px: tuple[float, float], seed: int) -> Floats:
    """A smooth random field of mean 0 and deviation 1, which joins up at its ends."""
    noise = np.random.default_rng(seed).standard_normal(shape, np.float32)
    by_line = np.fft.fftfreq(shape[0])[:, None] * blur_px[0]
    by_sample = np.fft.rfftfreq(shape[1]) * blur_px[1]
    blur = np.exp(-2 * np.pi**2 * (by_line**2 + by_sample**2)).astype(np.float32)
    field = np.fft.irfft2(np.fft.rfft2(noise) * blur, shape)
    return np.asarray((field - field.mean()) / field.std(), np.float32)
