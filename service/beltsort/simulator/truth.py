"""What the simulator knows about each object."""

from dataclasses import dataclass

import numpy as np

from beltsort.arrays import Mask
from beltsort.simulator.outline import Outline
from beltsort.verdict import Place

PATCH_SHARE = (0.04, 0.20)


@dataclass(frozen=True, slots=True, kw_only=True)
class Truth(Place):
    """An object cut by line 0 is given whole, so its `first_line` is negative."""

    id: int
    label: str
    bad: bool
    touching: bool


@dataclass(frozen=True, slots=True)
class Piece:
    """An object with its shape."""

    truth: Truth
    outline: Outline
    seed: int
    """Of all that is peculiar to this object."""

    @property
    def mask(self) -> Mask:
        """(lines, samples) over the truth's box."""
        return self.outline.mask

    @property
    def patch(self) -> Mask:
        """The part of `mask` that is a bad patch: an oval, which the rim may cut."""
        patch = np.zeros_like(self.mask)
        if self.truth.label == "patch":
            rng = np.random.default_rng([self.seed, 1])
            pixels = np.argwhere(self.mask)
            stretch = np.eye(2) + rng.uniform(-0.3, 0.3, (2, 2))
            distance = np.hypot(*((pixels - rng.choice(pixels)) @ stretch).T)
            area_px = round(rng.uniform(*PATCH_SHARE) * len(pixels))
            patch[tuple(pixels[distance.argsort(kind="stable")[:area_px]].T)] = True
        return patch
