"""Each object's own spectra: its reflectance, and the ways in which its pixels depart from it."""

import numpy as np

from beltsort.arrays import Floats
from beltsort.simulator.materials import CONSTITUENTS, DAMP, FOREIGN, GAUGE, Product, absorbance

TERMS = 6
"""An object's pixels are mixtures of: body, depth, two mottles, patch and gloss."""

# Standard deviations between kernels. With the defects' depths, they set the difficulty.
_BRIGHTNESS = 0.08
_TILT = 0.04
_AMOUNT = 0.09
_MINOR = 0.009
_MINOR_WIDTH_NM = 20
_MOTTLE = 0.3
"""Variation within a kernel, as a share of that between kernels."""
_SEVERITY = (0.8, 1.2)


class Spectra:
    def __init__(self, product: Product, wavelengths_nm: tuple[float, ...]) -> None:
        nm = np.array(wavelengths_nm, np.float32)
        constituents = [
            amount * absorbance(bands, nm)
            for amount, bands in zip(product.amounts, CONSTITUENTS, strict=True)
        ]
        self._kernel = product.albedo, np.sum(constituents, axis=0)
        self._foreign = [(each.albedo, absorbance(each.bands, nm)) for each in FOREIGN.values()]
        self._patch = absorbance(product.patch, nm)
        self._all_over = {"stale": absorbance(product.stale, nm), "damp": absorbance(DAMP, nm)}
        self._gauge = GAUGE.albedo, absorbance(GAUGE.bands, nm)
        # Minor constituents absorb everywhere, so no band shows a defect and nothing else.
        minor = [
            absorbance(((centre, _MINOR_WIDTH_NM, _MINOR),), nm)
            for centre in range(860, 1760, _MINOR_WIDTH_NM)
        ]
        tilt = _TILT * (nm - 1300) / 400
        self._variation = np.stack([tilt, *(_AMOUNT * each for each in constituents), *minor])

    def draw(self, label: str, rng: np.random.Generator) -> Floats:
        """(bands, TERMS), in reflectance."""
        own, *mottles = rng.standard_normal((3, len(self._variation)), np.float32) @ self._variation
        albedo, absorbed = self._kernel
        severity = rng.uniform(*_SEVERITY)
        if label == "foreign":
            albedo, absorbed = self._foreign[rng.integers(len(self._foreign))]
            albedo, absorbed = albedo * rng.uniform(0.7, 1.1), absorbed * rng.uniform(0.6, 1.4)
        elif label == "gauge":
            albedo, absorbed = self._gauge
        elif label in self._all_over:
            absorbed = absorbed + severity * self._all_over[label]
        body = albedo * np.exp(rng.normal(0, _BRIGHTNESS) - absorbed - own)
        terms = np.ones((TERMS, len(body)), np.float32)
        terms[1] = -absorbed
        terms[2:4] = mottles
        terms[2:4] *= _MOTTLE
        terms[4] = np.expm1(-severity * self._patch)
        terms[:5] *= body
        return terms.T.copy()
