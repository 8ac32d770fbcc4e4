"""How an object looks from above: a few spectra, and how much of each every pixel shows."""

from typing import NamedTuple

import numpy as np

from beltsort.arrays import Floats
from beltsort.simulator.loops import RUN_PX
from beltsort.simulator.materials import PRODUCTS
from beltsort.simulator.scene import Scene
from beltsort.simulator.spectra import TERMS, Spectra
from beltsort.simulator.texture import texture
from beltsort.simulator.truth import Piece

_SKIN_PX = 384
_GLINT_SHARE = (0.003, 0.1)
"""Of an object's area, at the top of its dome."""
_GLINT_REFLECTANCE = 4


class Look(NamedTuple):
    """Over the outline's maps, which begin one line and one sample before the object's box."""

    spectra: Floats
    """(bands, TERMS)"""
    weights: Floats
    """(lines, TERMS + 1, samples): of each spectrum, and last of what lies beneath."""


class Looks:
    def __init__(self, scene: Scene) -> None:
        profile = scene.profile
        self._glint_rate = scene.glint_rate
        self._spectra = Spectra(PRODUCTS[scene.product], profile.wavelengths_nm)
        fine, broad = 0.4 / profile.pixel_mm, 2 / profile.pixel_mm
        shape = _SKIN_PX, _SKIN_PX
        grain = 1 + 0.04 * texture(shape, (fine, fine), seed=1)
        mottles = [texture(shape, (blur, blur), seed) for seed, blur in ((2, broad), (3, 2 * fine))]
        self._skin = np.stack([grain, *mottles])

    def of(self, piece: Piece) -> Look:
        rng = np.random.default_rng(piece.seed)
        outline = piece.outline
        lines, samples = outline.cover.shape
        top, left = (int(rng.random() * (_SKIN_PX - size)) for size in (lines, samples))
        skin = self._skin[:, top : top + lines, left : left + samples]

        maps = np.zeros((TERMS, lines, samples), np.float32)
        maps[0] = 1
        # Light travels further in the thick of a kernel, so its bands are deeper there.
        maps[1] = 0.15 * (outline.height - 0.67)
        maps[2:4] = skin[1:]
        if piece.truth.label == "patch":
            maps[4, 1:-1, 1:-1] = piece.patch
        maps[5] = rng.uniform(0.005, 0.04) * outline.height**8
        if rng.random() < self._glint_rate:
            share = np.exp(rng.uniform(*np.log(_GLINT_SHARE)))
            maps[5, outline.height**2 >= outline.height.max() ** 2 - share] = _GLINT_REFLECTANCE
        maps *= outline.cover * outline.shade * skin[0]

        weights = np.zeros((lines, TERMS + 1, samples + -samples % RUN_PX), np.float32)
        weights[:, :TERMS, :samples] = maps.transpose(1, 0, 2)
        weights[:, TERMS] = 1
        weights[:, TERMS, :samples] -= outline.cover
        return Look(self._spectra.draw(piece.truth.label, rng), weights)
