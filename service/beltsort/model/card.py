"""`card.json`: all that the service must know about a model besides its graph."""

from typing import Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

MAX_BANDS = 4096


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Finding(_Section):
    """How kernels were found in training. A model trained on a table knows neither."""

    wavelengths_nm: tuple[PositiveFloat, ...] | None = Field(None, min_length=1, max_length=16)
    """Where kernels are told from the belt."""
    usual_area_px: float | None = Field(None, ge=1)
    """The median kernel's area. An object much larger is also judged part by part."""


class Sampling(_Section):
    """How a kernel's pixels become the graph's input."""

    bin_px: int = Field(4, ge=1, le=32)
    """Squares of this many lines and samples are averaged into one spectrum."""
    resized_to: tuple[PositiveInt, PositiveInt] | None = None
    """The lines and samples to which the graph itself resizes the box that a mask fills. Such a
    graph ignores empty bins round a kernel, so kernels of any size can share a batch."""


class Thresholds(_Section):
    reject: float = Field(0.5, ge=0, le=1)
    """A kernel is rejected when the rejected classes' probabilities add up to this or more."""
    novelty: float | None = None
    """A kernel whose `novelty` is above this is `foreign`."""


class Grading(_Section):
    """How a measured value became a class. A value at a cut belongs to the grade above it."""

    cuts: tuple[float, ...] = Field(min_length=1)
    grades: tuple[str, ...]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.cuts != tuple(sorted(set(self.cuts))):
            raise ValueError("the cuts must ascend")
        if not len(self.grades) == len(set(self.grades) - {""}) == len(self.cuts) + 1:
            raise ValueError("the grades must differ, and be one more than the cuts")
        return self


class Card(_Section):
    format_version: Literal[1] = 1
    method: str
    wavelengths_nm: tuple[PositiveFloat, ...] = Field(min_length=1, max_length=MAX_BANDS)
    input_units: Literal["reflectance", "other"]
    finding: Finding = Finding()
    sampling: Sampling = Sampling()
    exposure_ms: PositiveFloat | None = None
    pixel_mm: tuple[PositiveFloat, PositiveFloat] | None = None
    """The scale: from line to line, and from sample to sample."""
    classes: tuple[str, ...] = Field(min_length=2)
    """In the order of the graph's `probabilities`."""
    accept: tuple[str, ...] = Field(min_length=1)
    grading: Grading | None = None
    thresholds: Thresholds = Thresholds()
    simulated: bool
    provenance: dict[str, JsonValue] = {}
    scores: dict[str, JsonValue] = {}
    graph_sha256: str = Field(pattern="^[0-9a-f]{64}$")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.wavelengths_nm != tuple(sorted(set(self.wavelengths_nm))):
            raise ValueError("`wavelengths_nm` must ascend")
        if len(set(self.classes)) < len(self.classes):
            raise ValueError("`classes` must differ")
        if not set(self.accept) < set(self.classes):
            raise ValueError("`accept` must name some of `classes`, but not all")
        return self
