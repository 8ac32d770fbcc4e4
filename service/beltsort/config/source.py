"""`[source]`: where the lines come from."""

import ipaddress
import re
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from beltsort.config.section import ConfigPath, Section, is_loopback
from beltsort.status import Fed

_ENDPOINT = re.compile(r"ipc://.+|tcp://(?P<host>.+):(?P<port>\d{1,5})")


class _Source(Section):
    endpoint: str | None = None
    keys: ConfigPath | None = None
    """The folder of CURVE certificates."""

    @property
    def local(self) -> bool:
        """Whether only this machine can send, so that the sender's clock is the daemon's."""
        parts = _ENDPOINT.fullmatch(self.endpoint or "")
        return not (parts and parts["host"]) or is_loopback(parts["host"])

    @model_validator(mode="after")
    def _endpoint_is_safe(self) -> Self:
        if self.endpoint is not None:
            parts = _ENDPOINT.fullmatch(self.endpoint)
            if not parts or not 0 < int(parts["port"] or 1) < 65536:
                raise ValueError("`endpoint` must be tcp://HOST:PORT or ipc://PATH")
        if not self.local and self.keys is None:
            raise ValueError(
                f"`endpoint` {self.endpoint} is beyond loopback, where anyone could send lines; "
                "name a folder of CURVE keys as `keys`, or use 127.0.0.1"
            )
        return self


class ExternalSource(_Source):
    kind: Literal["external"] = "external"


class ReplaySource(_Source):
    kind: Literal["replay"] = "replay"
    path: ConfigPath
    white: ConfigPath | None = None
    dark: ConfigPath | None = None
    line_rate_hz: float | None = Field(None, ge=0.1, le=1e6)
    loop: bool = False


class SimulatorSource(_Source):
    """What is left out is as in the reference load."""

    kind: Literal["simulator"] = "simulator"
    line_rate_hz: float | None = Field(None, ge=0.1, le=1e6)
    lines: int | None = Field(None, ge=1)
    references: bool = True
    lamp: float = Field(1, ge=0, le=2)
    feed: Fed = "mix"
    camera: str | None = None
    wavelengths_nm: tuple[PositiveFloat, ...] | None = Field(None, min_length=2, max_length=1024)
    samples: int | None = Field(None, ge=1, le=4096)
    pixel_mm: PositiveFloat | None = None
    product: str | None = None
    belt: str | None = None
    seed: int | None = None
    load: float | None = None
    touching_rate: float | None = None
    defect_rate: float | None = None
    foreign_rate: float | None = None


class GenicamSource(_Source):
    kind: Literal["genicam"] = "genicam"
    address: ipaddress.IPv4Address
    header: ConfigPath
    """An ENVI header from this camera, for its wavelengths."""
    exposure_ms: PositiveFloat
    line_rate_hz: float = Field(ge=0.1, le=1e6)
    """With a trigger, the rate at the belt's usual speed."""
    trigger: str | None = Field(None, min_length=1)
    pixel_format: Literal["Mono12Packed", "Mono12", "Mono16"] = "Mono12Packed"
    full_scale: int | None = Field(None, gt=1, le=65535)
    packet_bytes: int | None = Field(None, ge=576, le=16384)
    features: dict[str, bool | int | float | str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _suits_a_camera(self) -> Self:
        if self.exposure_ms * self.line_rate_hz > 1000:
            raise ValueError("`exposure_ms` is longer than a line; lower it or `line_rate_hz`")
        if self.pixel_format == "Mono16" and self.full_scale is None:
            raise ValueError("Mono16 needs `full_scale`, the count at which the sensor saturates")
        if self.pixel_format != "Mono16" and (self.full_scale or 0) > 4095:
            raise ValueError("12 bits never pass 4095; lower `full_scale`, or leave it out")
        return self
