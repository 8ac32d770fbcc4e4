"""Labelled kernels, as a graph would be given them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats, Ints
from beltsort.model.card import Finding, Sampling

Doubles: TypeAlias = NDArray[np.float64]
Units: TypeAlias = Literal["reflectance", "other"]


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """One kernel, or one object of a table."""

    cube: Floats
    """(lines, samples, bands)"""
    mask: Floats
    """(lines, samples): the share of each bin that the kernel covers."""
    label: str
    group: str | None = None
    """Examples of one group stay on one side of a split."""

    @property
    def spectra(self) -> Floats:
        """(bins, bands): the bins that the kernel covers."""
        return self.cube[self.mask > 0]

    @property
    def weights(self) -> Floats:
        """(bins,): the share of the kernel that lies in each of those bins."""
        covered = self.mask[self.mask > 0]
        return covered / float(covered.sum())

    def cropped(self, bands: slice | Ints) -> Self:
        return replace(self, cube=self.cube[..., bands])


@dataclass(frozen=True, slots=True, kw_only=True)
class Dataset:
    source: Path
    examples: Sequence[Example]
    wavelengths_nm: tuple[float, ...]
    input_units: Units = "reflectance"
    simulated: bool = False
    finding: Finding = field(default_factory=Finding)
    sampling: Sampling = field(default_factory=Sampling)
    exposure_ms: float | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    """How many kernels were found but not used, by cause."""

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({example.label for example in self.examples}))

    @property
    def targets(self) -> Ints:
        """(examples,): each example's index in `classes`."""
        index = {label: number for number, label in enumerate(self.classes)}
        return np.array([index[example.label] for example in self.examples])

    def subset(self, indices: Ints) -> Self:
        return replace(self, examples=[self.examples[index] for index in indices])

    def cropped(self, bands: slice | Ints) -> Self:
        examples = [example.cropped(bands) for example in self.examples]
        wavelengths_nm = tuple(np.array(self.wavelengths_nm)[bands].tolist())
        return replace(self, examples=examples, wavelengths_nm=wavelengths_nm)
