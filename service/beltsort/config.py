"""The line's settings: a TOML file, overridden by `BELTSORT_SECTION_KEY` variables."""

import ipaddress
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    PositiveFloat,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from beltsort.errors import ConfigError
from beltsort.status import Fed

MAX_FILE_BYTES = 1 << 20
MAX_REFERENCE_HOURS = 100_000
UNHURRIED_BUDGET_S = 2.0
"""With no valves to meet, a line may be this old before it is lost."""
USUAL_KERNELS_PER_LINE = 0.15

_ENDPOINT = re.compile(r"ipc://.+|tcp://(?P<host>.+):(?P<port>\d{1,5})")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return (Path(info.context or ".") / path.expanduser()).absolute()


Place = Annotated[Path, AfterValidator(_beside_the_file)]


class _Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


class LineSettings(_Section):
    name: str = Field(min_length=1)
    state_dir: Place
    belt_speed_mm_s: float = Field(ge=0.1, le=100_000)
    field_of_view_mm: PositiveFloat
    mm_per_count: PositiveFloat | None = None
    """With it, valves are timed by the encoder, and `belt_speed_mm_s` is the top speed."""
    max_object_mm: PositiveFloat = 100
    max_unseen_s: float = Field(2, ge=0, le=60)
    reference_hours: float = Field(8, gt=0, le=MAX_REFERENCE_HOURS)
    max_drift: float = Field(0.25, ge=0.05, le=0.9)
    """How much darker than under a new white the belt may become, or as much brighter."""
    kernels_per_s: PositiveFloat | None = None
    """The most that the feeder gives. A model too slow for it leaves the line not ready."""

    def pixel_mm(self, line_rate_hz: float, samples: int) -> tuple[float, float]:
        """Along the belt, and across it."""
        return self.belt_speed_mm_s / line_rate_hz, self.field_of_view_mm / samples

    def max_object_lines(self, line_rate_hz: float) -> int:
        return round(self.max_object_mm / self.belt_speed_mm_s * line_rate_hz)

    def load_per_s(self, line_rate_hz: float) -> float:
        return self.kernels_per_s or USUAL_KERNELS_PER_LINE * line_rate_hz


class _Source(_Section):
    endpoint: str | None = None
    keys: Place | None = None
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
    path: Place
    white: Place | None = None
    dark: Place | None = None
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
    header: Place
    """An ENVI header from this camera, for its wavelengths."""
    exposure_ms: PositiveFloat
    line_rate_hz: float = Field(ge=0.1, le=1e6)
    """With a trigger, the rate at the belt's usual speed."""
    trigger: str | None = Field(None, min_length=1)
    pixel_format: Literal["Mono12Packed", "Mono12", "Mono16"] = "Mono12Packed"
    full_scale: int | None = Field(None, gt=1, le=65535)
    packet_bytes: int | None = Field(None, ge=576, le=16384)
    features: dict[str, bool | int | float | str] = {}

    @model_validator(mode="after")
    def _suits_a_camera(self) -> Self:
        if self.exposure_ms * self.line_rate_hz > 1000:
            raise ValueError("`exposure_ms` is longer than a line; lower it or `line_rate_hz`")
        if self.pixel_format == "Mono16" and self.full_scale is None:
            raise ValueError("Mono16 needs `full_scale`, the count at which the sensor saturates")
        if self.pixel_format != "Mono16" and (self.full_scale or 0) > 4095:
            raise ValueError("12 bits never pass 4095; lower `full_scale`, or leave it out")
        return self


class ModelSettings(_Section):
    path: Place | None = None
    provider: Literal["auto", "cpu", "cuda"] = "auto"


class NoActuator(_Section):
    kind: Literal["none"] = "none"


class Valves(_Section):
    """Where the manifold is. Every actuator but `none` has one."""

    valves: int = Field(ge=1, le=1024)
    distance_mm: PositiveFloat
    valve_delay_ms: float = Field(0, ge=0)
    margin_ms: float = Field(0, ge=0)
    min_pulse_ms: PositiveFloat = 1
    first_valve_mm: float = 0
    pitch_mm: PositiveFloat | None = None
    reversed: bool = False
    max_reply_ms: PositiveFloat = 25
    """An actuator that usually takes longer to acknowledge a write is a fault."""


class SimulatedManifold(_Section):
    """Where the simulated valves really are, whatever the ejector is told."""

    valves: int = Field(64, ge=1, le=1024)
    distance_mm: PositiveFloat = 150
    valve_delay_ms: float = Field(2, ge=0)
    first_valve_mm: float = 0
    pitch_mm: PositiveFloat | None = None
    reversed: bool = False


class SimulatorActuator(Valves):
    kind: Literal["simulator"] = "simulator"
    valves: int = Field(64, ge=1, le=1024)
    distance_mm: PositiveFloat = 150
    real: SimulatedManifold = SimulatedManifold()


class ModbusActuator(Valves):
    kind: Literal["modbus"] = "modbus"
    host: str = Field(min_length=1)
    port: int = Field(502, ge=1, le=65535)
    unit_id: int = Field(1, ge=0, le=255)
    first_coil: int = Field(0, ge=0, le=65535 - 1026)
    timeout_ms: float = Field(250, ge=1, le=500)
    # The addresses of discrete inputs.
    belt_running: int | None = Field(None, ge=0, le=65535)
    air_ok: int | None = Field(None, ge=0, le=65535)
    permit: int | None = Field(None, ge=0, le=65535)

    @model_validator(mode="after")
    def _inputs_fit_one_request(self) -> Self:
        wired = {self.belt_running, self.air_ok, self.permit}
        addresses = [address for address in wired if address is not None]
        if addresses and max(addresses) - min(addresses) >= 2000:
            raise ValueError("the inputs are read in one request, so keep them within 2,000")
        return self


class UdpActuator(Valves):
    kind: Literal["udp"] = "udp"
    host: str = Field(min_length=1)
    port: int = Field(ge=1, le=65535)
    lead_ms: float = Field(50, ge=1, le=1000)
    acknowledged: bool = True
    timeout_ms: float = Field(50, ge=1, le=500)


class PythonActuator(Valves):
    kind: Literal["python"] = "python"
    path: Place
    factory: str = "Actuator"
    options: dict[str, JsonValue] = {}


class RecordsSettings(_Section):
    evidence_mb: float = Field(2000, ge=0, le=1e6)
    evidence_rejected: float = Field(1, ge=0, le=1)
    evidence_accepted: float = Field(0.01, ge=0, le=1)
    keep_accepted_days: float | None = Field(None, gt=0, le=100_000)
    disk_alarm_days: float = Field(14, ge=0)
    trays_mb: float = Field(8000, ge=0, le=1e6)


class ForwardSettings(_Section):
    """No password is a setting: settings are copied to the records, and from there to the plant."""

    host: str = Field(pattern=r"^([\w.:%-]+|/[^,]+)$")
    """Or the folder of the server's socket."""
    port: int = Field(5432, ge=1, le=65535)
    database: str = Field(pattern=r"^[^=:]+$")
    user: str = Field(pattern=r"^[^=:]+$")
    password_file: Place | None = None
    sslmode: Literal["disable", "prefer", "require", "verify-ca", "verify-full"] | None = None
    ca_file: Place | None = None
    timeout_s: float = Field(30, ge=1, le=3600)
    alarm_s: float = Field(60, ge=0)

    @property
    def encryption(self) -> str:
        local = self.host.startswith("/") or is_loopback(self.host)
        return self.sslmode or ("prefer" if local else "require")

    @property
    def server(self) -> str:
        return f"PostgreSQL at {self.host}:{self.port}"


class ApiSettings(_Section):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    certificate: Place | None = None
    """With it, the API speaks only TLS."""
    key: Place | None = None

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.key and not self.certificate:
            raise ValueError("`key` alone turns no TLS on; add `certificate`")
        return self


class Config(_Section):
    line: LineSettings
    source: ExternalSource | GenicamSource | ReplaySource | SimulatorSource = Field(
        discriminator="kind"
    )
    model: ModelSettings = ModelSettings()
    actuator: NoActuator | SimulatorActuator | ModbusActuator | UdpActuator | PythonActuator = (
        Field(NoActuator(), discriminator="kind")
    )
    records: RecordsSettings = RecordsSettings()
    forward: ForwardSettings | None = None
    api: ApiSettings = ApiSettings()

    @property
    def valves(self) -> Valves | None:
        return self.actuator if isinstance(self.actuator, Valves) else None

    @property
    def budget_s(self) -> float:
        """From a line's exposure to the last moment at which its valves can be commanded."""
        if not (valves := self.valves):
            return UNHURRIED_BUDGET_S
        travel_s = valves.distance_mm / self.line.belt_speed_mm_s
        return travel_s - (valves.valve_delay_ms + valves.margin_ms) / 1000

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if self.budget_s <= 0:
            raise ValueError(
                "the belt covers `actuator.distance_mm` before a valve can open; check it, "
                "`actuator.valve_delay_ms`, `actuator.margin_ms` and `line.belt_speed_mm_s`"
            )
        if self.source.kind == "genicam" and self.source.trigger and not self.line.mm_per_count:
            raise ValueError(
                "with `source.trigger` the belt may change speed; add `line.mm_per_count`, "
                "the belt's travel from one line to the next"
            )
        if self.actuator.kind == "simulator" and self.source.kind != "simulator":
            raise ValueError(
                "the `simulator` actuator scores against the simulator's truth, so it needs "
                "`source.kind` to be `simulator`; otherwise choose `none`"
            )
        return self


def load_config(path: Path, environment: Mapping[str, str] = os.environ) -> Config:
    settings = _read(path)
    overridden = _override(settings, environment)
    try:
        return Config.model_validate(settings, context=path.parent)
    except ValidationError as error:
        complaints = "; ".join(_complaint(found, overridden) for found in error.errors()[:5])
        raise ConfigError(f"{path}: {complaints}") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ConfigError(f"{path} is larger than 1 MB, so it is no config; name the TOML file")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{path} cannot be read ({error.strerror}); check the path") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML ({error}); mend that line") from None


def _override(settings: dict[str, Any], environment: Mapping[str, str]) -> dict[str, str]:
    """Applies the variables that name a section, and says which one set each key."""
    overridden = {}
    for variable, value in environment.items():
        parts = re.fullmatch(r"beltsort_([a-z]+)__?(.+)", variable.lower())
        if parts and parts[1] in Config.model_fields:
            section = settings.setdefault(parts[1], {})
            if isinstance(section, dict):
                section[parts[2]] = value
                overridden[f"{parts[1]}.{parts[2]}"] = variable
    return overridden


def _complaint(found: Mapping[str, Any], overridden: dict[str, str]) -> str:
    where = [str(part) for part in found["loc"]]
    if where and where[0] in ("source", "actuator"):
        del where[1:2]  # Pydantic puts the section's kind here.
    key = ".".join(where)
    subject = f"`{key}` (set by {overridden[key]})" if key in overridden else f"`{key}`"
    match found["type"]:
        case "extra_forbidden":
            return f"{subject} is not a setting: remove it, or mend its spelling"
        case "missing":
            return f"{subject} is missing: add it"
        case "union_tag_not_found":
            return f"`{key}.kind` is missing: add it"
        case "union_tag_invalid":
            tag, kinds = found["ctx"]["tag"], found["ctx"]["expected_tags"]
            return f"`{key}.kind` is {tag!r}: choose from {kinds}"
    message: str = found["msg"].removeprefix("Value error, ")
    return f"{subject}: {message}" if key else message
