"""Small scenes painted by hand, apart from the simulator, so that their right answers are plain."""

import numpy as np

from beltsort.model.card import Finding
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder

WAVELENGTHS_NM = tuple(np.linspace(1000, 1600, 16).tolist())
DARK, SPAN, FULL_SCALE = 200, 3000, 4095
KERNEL = np.linspace(0.6, 0.35, 16)


class Painting:
    """Reflectance, (lines, samples, bands), on a flat belt."""

    def __init__(self, lines=160, samples=96, belt=0.1):
        self.reflectance = np.full((lines, samples, len(WAVELENGTHS_NM)), belt, float)
        self.line, self.sample = np.mgrid[:lines, :samples]
        self.dark = np.full((len(WAVELENGTHS_NM), samples), DARK, np.float32)
        self.white = self.dark + SPAN

    def oval(self, line, sample, radii=(12, 8), spectrum=KERNEL):
        inside = np.hypot((self.line - line) / radii[0], (self.sample - sample) / radii[1]) <= 1
        self.reflectance[inside] = spectrum
        return inside

    def raw(self, noise=3):
        counts = self.dark + self.reflectance.transpose(0, 2, 1) * (self.white - self.dark)
        counts = counts + np.random.default_rng(0).normal(0, noise, counts.shape)
        return np.ascontiguousarray(counts.round().clip(0, FULL_SCALE), np.uint16)

    def calibration(self):
        return Calibration(self.dark, self.white, WAVELENGTHS_NM, FULL_SCALE)

    def finder(self, max_lines=256):
        return Finder(self.calibration(), Finding(), max_lines)

    def kernels(self, max_lines=256, noise=3):
        return find(self.finder(max_lines), self.raw(noise))


def find(finder, lines, block=10**9):
    starts = range(0, len(lines), block)
    found = [finder.push(start, lines[start : start + block]) for start in starts]
    return [kernel for each in [*found, finder.finish()] for kernel in each.kernels]


def centres(kernels):
    return sorted((round(k.place.centroid_line), round(k.place.centroid_sample)) for k in kernels)
