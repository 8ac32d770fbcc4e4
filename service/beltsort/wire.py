"""The wire format, version 1: a JSON header, then a payload of little-endian uint16 pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from beltsort.errors import WireError, explain

MAX_PART_BYTES = 64 << 20
MAX_HEADER_BYTES = 256 << 10
MAX_LINE_BYTES = 8 << 20
MAX_REFERENCE_LINES = 200
BREAK_NS = 250_000_000
"""Lines with a pause this long between them are not one picture."""

type Counts = NDArray[np.uint16]
"""Raw lines, (lines, bands, samples)."""

_PIXEL = np.dtype("<u2")
_Time = Annotated[int, Field(ge=-(2**63), lt=2**63)]
_Count = Annotated[float, Field(gt=-(2**53), lt=2**53)]
_LineNumber = Annotated[int, Field(ge=0, lt=2**53)]


class _Header(BaseModel):
    """Unknown fields are ignored, so that a sender may say more than this version reads."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    v: Literal[1]
    stream: str = Field(min_length=1, max_length=256)


class Camera(BaseModel):
    """What a `hello` says of the camera."""

    model_config = _Header.model_config

    camera: str = Field(max_length=256)
    samples: int = Field(ge=1, le=16384)
    wavelengths_nm: tuple[Annotated[float, Field(gt=0, le=1e6)], ...] = Field(
        min_length=1, max_length=4096
    )
    full_scale: float = Field(gt=1, le=65536)
    line_rate_hz: float = Field(ge=0.01, le=1e6)
    exposure_ms: float = Field(ge=0)
    simulated: bool = False

    @property
    def line_bytes(self) -> int:
        return len(self.wavelengths_nm) * self.samples * _PIXEL.itemsize

    @property
    def period_ns(self) -> float:
        return 1e9 / self.line_rate_hz

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.line_bytes > MAX_LINE_BYTES:
            raise ValueError(f"a line of {self.line_bytes} bytes is over {MAX_LINE_BYTES}")
        if len(set(self.wavelengths_nm)) < len(self.wavelengths_nm):
            raise ValueError("`wavelengths_nm` names a wavelength twice")
        return self


class Hello(Camera, _Header):
    type: Literal["hello"] = "hello"
    t_ns: _Time
    encoder: _Count | None = None


class Reference(_Header):
    type: Literal["dark", "white"]
    lines: int = Field(ge=1, le=MAX_REFERENCE_LINES)


class Exposures(_Header):
    type: Literal["lines"] = "lines"
    first_line: _LineNumber
    lines: int = Field(ge=1, le=MAX_PART_BYTES)
    t_ns: _Time
    encoder: _Count | None = None
    """Its unwrapped count at the first line."""


class End(_Header):
    type: Literal["end"] = "end"
    lines: _LineNumber


Header = Hello | Reference | Exposures | End
_HEADER: TypeAdapter[Header] = TypeAdapter(Annotated[Header, Field(discriminator="type")])


@dataclass(frozen=True, slots=True)
class Message:
    header: Header
    payload: memoryview


def encode(header: Header) -> bytes:
    return header.model_dump_json(exclude_none=True).encode()


def decode(parts: Sequence[memoryview]) -> Message:
    if len(parts) != 2:
        raise WireError(f"a message has {len(parts)} parts; send a header and a payload")
    text, payload = parts
    if text.nbytes > MAX_HEADER_BYTES:
        raise WireError(f"a header of {text.nbytes} bytes is over the limit of {MAX_HEADER_BYTES}")
    try:
        header = _HEADER.validate_json(bytes(text))
    except ValidationError as error:
        raise WireError(f"a header breaks the wire format: {explain(error)[:400]}") from None
    if isinstance(header, Hello | End) and payload.nbytes:
        raise WireError(f"`{header.type}` came with {payload.nbytes} bytes; send an empty payload")
    return Message(header, payload)


def pixels(header: Reference | Exposures, payload: memoryview, camera: Camera) -> Counts:
    """The payload as (lines, bands, samples), sharing its memory."""
    shape = header.lines, len(camera.wavelengths_nm), camera.samples
    if payload.nbytes != header.lines * camera.line_bytes:
        raise WireError(
            f"`{header.type}` came with {payload.nbytes} bytes, but {shape[0]} lines of "
            f"{shape[1]} bands and {shape[2]} samples take {header.lines * camera.line_bytes}"
        )
    lines = np.frombuffer(payload, _PIXEL).reshape(shape).astype(np.uint16, copy=False)
    # ZeroMQ packs small messages at any address, and compiled loops need whole words.
    return lines if lines.flags.aligned else lines.copy()
