"""All the sections together, and what must agree between them."""

from typing import Self

from pydantic import Field, model_validator

from beltsort.config.actuator import (
    ModbusActuator,
    NoActuator,
    PythonActuator,
    SimulatorActuator,
    UdpActuator,
    Valves,
)
from beltsort.config.api import ApiSettings
from beltsort.config.line import LineSettings, ModelSettings
from beltsort.config.records import ForwardSettings, RecordsSettings
from beltsort.config.section import Section
from beltsort.config.source import ExternalSource, GenicamSource, ReplaySource, SimulatorSource

UNHURRIED_BUDGET_S = 2.0
"""With no valves to meet, a line may be this old before it is lost."""


class Config(Section):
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
