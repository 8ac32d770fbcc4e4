"""Labelled kernels, as a graph would be given them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from beltsort.arrays import Doubles, Floats, Ints
from beltsort.captures.labels import normalise_label
from beltsort.errors import TrainingError
from beltsort.model.card import Finding, Grading, Sampling
from beltsort_training import pooling
from beltsort_training.splits import linked, units_of

InputUnits = Literal["reflectance", "other"]

UNLABELLED = ""
ALL_BANDS = slice(None)
ONE_BIN = np.ones((1, 1), np.float32)
"""The mask of an example that is a single spectrum."""


@dataclass(frozen=True, eq=False)
class Example:
    """One kernel, or one object of a table."""

    cube: Floats
    """(lines, samples, bands)"""
    mask: Floats
    """(lines, samples): the share of each bin that the kernel covers."""
    label: str
    group: str | None = None
    """Examples of one group stay on one side of a split."""
    value: float | None = None
    """What was measured, if its label is a grade."""
    capture: str | None = None
    origin: str = ""
    """In words, where it lies in its capture or table."""
    area_px: int | None = None

    @property
    def spectra(self) -> Floats:
        """(bins, bands): the bins that the kernel covers."""
        return self.cube[self.mask > 0]

    @property
    def weights(self) -> Floats:
        """(bins,): the share of the kernel that lies in each of those bins."""
        covered = self.mask[self.mask > 0]
        return covered / float(covered.sum())

    @cached_property
    def mean_spectrum(self) -> Doubles:
        """(bands,)"""
        return np.asarray(self.weights.astype(float) @ self.spectra)

    @cached_property
    def oddest_spot(self) -> Doubles:
        """(bands,), and all zeros for an object of one spectrum."""
        return pooling.oddest_spot(self.spectra, self.weights)

    def cropped(self, bands: slice | Ints) -> Self:
        return self if bands is ALL_BANDS else replace(self, cube=self.cube[..., bands])


@dataclass(frozen=True, eq=False, kw_only=True)
class Pixelless(Example):
    """What pooling leaves of an example. Its cube is its mean spectrum, as one bin."""

    spot: Doubles

    @classmethod
    def of(cls, example: Example, **more: Any) -> Self:
        return cls(
            example.mean_spectrum.astype(np.float32)[None, None], ONE_BIN,
            example.label, example.group, example.value, example.capture, example.origin,
            spot=example.oddest_spot, **more,
        )  # fmt: skip

    @property
    def oddest_spot(self) -> Doubles:
        return self.spot


@dataclass(frozen=True, kw_only=True)
class Dataset:
    source: Path
    examples: Sequence[Example]
    unlabelled: Sequence[Example] = ()
    wavelengths_nm: tuple[float, ...]
    input_units: InputUnits = "reflectance"
    simulated: bool = False
    finding: Finding = field(default_factory=Finding)
    sampling: Sampling = field(default_factory=Sampling)
    exposure_ms: float | None = None
    pixel_mm: tuple[float, float] | None = None
    grading: Grading | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    """How many kernels were found but not used, by cause."""
    withdrawn: frozenset[str] = frozenset()
    """The origins of kernels whose label has been taken off."""

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({example.label for example in self.examples}))

    @cached_property
    def targets(self) -> Ints:
        """(examples,): each example's index in `classes`."""
        index = {label: number for number, label in enumerate(self.classes)}
        return np.array([index[example.label] for example in self.examples])

    @cached_property
    def fingerprints(self) -> list[bytes]:
        """Equal for examples that are copies of one another."""
        return [example.mean_spectrum.tobytes() for example in self.examples]

    @cached_property
    def groups(self) -> Ints:
        """(examples,): equal for those of one group, and for copies, which would test a memory."""
        return linked([example.group for example in self.examples], self.fingerprints)

    @cached_property
    def units(self) -> Ints:
        """(examples,): equal for examples that must stay on one side of a split."""
        return units_of(self.targets, self.groups, [example.capture for example in self.examples])

    def accepted(self, labels: Sequence[str]) -> tuple[str, ...]:
        """The classes that a user's `--accept` names."""
        accepted = tuple(sorted({normalise_label(label) for label in labels}))
        has = f"{self.source} has the classes {', '.join(self.classes)}"
        if unknown := [label for label in accepted if label not in self.classes]:
            raise TrainingError(f"{has}, and no {unknown[0]!r}: give --accept one or more of those")
        if accepted == self.classes:
            raise TrainingError(f"{has}, and --accept names all: add examples of a class to reject")
        return accepted

    def subset(self, indices: Ints) -> Self:
        """Unlabelled examples stay, but for those of a group that is left out."""
        examples = [self.examples[index] for index in indices]
        gone = {each.group for each in self.examples} - {each.group for each in examples} - {None}
        unlabelled = [each for each in self.unlabelled if each.group not in gone]
        return replace(self, examples=examples, unlabelled=unlabelled)

    def without_pixels(self) -> Self:
        return replace(self, examples=[Pixelless.of(each) for each in self.examples], unlabelled=())

    def cropped(self, bands: slice | Ints) -> Self:
        return replace(
            self,
            examples=[example.cropped(bands) for example in self.examples],
            unlabelled=[example.cropped(bands) for example in self.unlabelled],
            wavelengths_nm=tuple(np.array(self.wavelengths_nm)[bands].tolist()),
        )
