"""`[actuator]`: where the valves are, and how they are reached."""

from typing import Literal, Self

from pydantic import Field, JsonValue, PositiveFloat, model_validator

from beltsort.config.section import ConfigPath, Section


class NoActuator(Section):
    kind: Literal["none"] = "none"


class Valves(Section):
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


class SimulatedManifold(Section):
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
    path: ConfigPath
    factory: str = "Actuator"
    options: dict[str, JsonValue] = Field(default_factory=dict)
