"""What lies on the belt, as near-infrared absorption bands.

The bands lie where the overtones of O-H, C-H and N-H put them. Their depths are invented.
"""

from dataclasses import dataclass

import numpy as np

from beltsort.arrays import Floats

type Bands = tuple[tuple[float, float, float], ...]
"""Gaussians of absorbance (natural logarithm): centre in nm, standard deviation in nm, depth."""

WATER: Bands = ((970, 28, 0.05), (1190, 45, 0.09), (1445, 38, 0.5), (1520, 75, 0.3))
OIL: Bands = (
    (928, 14, 0.04),
    (1165, 14, 0.1),
    (1208, 20, 0.36),
    (1392, 14, 0.14),
    (1418, 18, 0.14),
    (1722, 30, 0.75),
)
PROTEIN: Bands = ((1020, 28, 0.04), (1187, 22, 0.1), (1505, 36, 0.36), (1690, 35, 0.3))
STARCH: Bands = ((990, 32, 0.06), (1200, 30, 0.16), (1455, 38, 0.36), (1570, 70, 0.48))
CONSTITUENTS = (WATER, OIL, PROTEIN, STARCH)


def absorbance(bands: Bands, wavelengths_nm: Floats) -> Floats:
    """(bands,): the sum of the Gaussians at each wavelength."""
    centre, width, depth = np.array(bands, np.float32).T[:, :, None]
    total: Floats = (depth * np.exp(-0.5 * ((wavelengths_nm - centre) / width) ** 2)).sum(axis=0)
    return total


@dataclass(frozen=True, kw_only=True)
class Product:
    length_mm: float
    width_mm: float
    taper: float = 0
    """0 is an ellipse; more makes one end pointed."""
    raggedness: float = 0.015
    crease: float = 0
    """The share of the light that a groove down the middle swallows."""
    albedo: float
    amounts: tuple[float, float, float, float]
    """Of the `CONSTITUENTS`."""
    patch: Bands
    """What a bad patch adds to the absorbance, over part of a kernel."""
    stale: Bands
    """What staleness adds, all over it."""


PRODUCTS = {
    "almonds": Product(
        length_mm=22,
        width_mm=12.7,
        taper=0.22,
        albedo=0.62,
        amounts=(0.7, 1.0, 0.6, 0.5),
        # Mould uses up oil and leaves chitin; going rancid turns double bonds into peroxides.
        patch=((1000, 90, 0.1), (1208, 22, -0.1), (1480, 30, 0.12), (1590, 35, 0.08)),
        stale=((1165, 16, -0.034), (1425, 22, 0.048), (1660, 20, -0.029)),
    ),
    "coffee": Product(
        length_mm=7.6,
        width_mm=5.6,
        crease=0.6,
        albedo=0.6,
        amounts=(1.0, 0.4, 0.45, 0.75),
        # A borer's gallery is dark and short of starch; a faded bean has lost its acids.
        patch=((1000, 110, 0.14), (1200, 28, -0.08), (1500, 30, 0.1), (1580, 40, -0.1)),
        stale=((1130, 20, -0.029), (1420, 22, 0.043), (1665, 20, -0.043)),
    ),
    "herbs": Product(
        length_mm=17,
        width_mm=8.5,
        taper=0.3,
        raggedness=0.1,
        crease=0.2,
        albedo=0.56,
        amounts=(0.9, 0.12, 0.6, 0.65),
        # Blight browns and dries a spot; an old leaf has lost its essential oil.
        patch=((980, 90, 0.14), (1440, 32, -0.12), (1530, 30, 0.08), (1660, 25, 0.08)),
        stale=((1185, 18, -0.034), (1385, 18, -0.034), (1635, 18, -0.038)),
    ),
}


@dataclass(frozen=True)
class Material:
    albedo: float
    bands: Bands


FOREIGN = {
    "polyethylene": Material(
        0.7, ((930, 12, 0.1), (1213, 18, 0.7), (1405, 26, 0.45), (1540, 20, 0.15), (1728, 28, 1.5))
    ),
    "polypropylene": Material(
        0.62, ((1152, 10, 0.2), (1196, 17, 0.7), (1390, 24, 0.5), (1640, 18, 0.2), (1710, 22, 1.4))
    ),
    "pet": Material(0.55, ((1128, 13, 0.22), (1175, 14, 0.1), (1412, 24, 0.2), (1661, 14, 1.0))),
    "polystyrene": Material(
        0.66, ((1143, 12, 0.45), (1205, 16, 0.2), (1410, 26, 0.22), (1681, 16, 1.3))
    ),
    "nylon": Material(0.6, ((1205, 20, 0.5), (1395, 20, 0.35), (1520, 42, 0.8), (1715, 28, 1.2))),
    "limestone": Material(0.48, ((850, 200, 0.25), (1412, 14, 0.08))),
    "clay": Material(0.38, ((900, 130, 0.35), (1408, 13, 0.3), (1455, 45, 0.14))),
    "metal": Material(0.5, ((800, 350, 0.35),)),
    "wood": Material(
        0.7,
        ((990, 30, 0.04), (1205, 32, 0.16), (1460, 42, 0.45), (1570, 75, 0.42), (1675, 16, 0.1)),
    ),
    "shell": Material(
        0.62,
        ((850, 140, 0.3), (1200, 32, 0.13), (1450, 40, 0.45), (1560, 80, 0.33), (1680, 25, 0.2)),
    ),
}

DAMP: Bands = tuple((centre, width, 0.7 * depth) for centre, width, depth in WATER)
"""What a soaking adds to any product's absorbance, all over a kernel."""
GAUGE = Material(0.42, ((1200, 60, 0.3), (1660, 40, 0.4)))
"""A matt plastic that stands out from either belt."""

BELTS = {
    "dark": Material(0.07, ((850, 400, 0.25), (1715, 35, 0.15))),
    "bright": Material(0.9, ((1190, 24, 0.06), (1490, 45, 0.08), (1705, 30, 0.22))),
}
