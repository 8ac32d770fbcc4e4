"""The line's settings: a TOML file, overridden by `BELTSORT_SECTION_KEY` variables."""

from beltsort.config.actuator import (
    ModbusActuator,
    NoActuator,
    PythonActuator,
    SimulatedManifold,
    SimulatorActuator,
    UdpActuator,
    Valves,
)
from beltsort.config.api import ApiSettings
from beltsort.config.line import MAX_REFERENCE_HOURS, LineSettings, ModelSettings
from beltsort.config.loading import load_config
from beltsort.config.records import ForwardSettings, RecordsSettings
from beltsort.config.section import is_loopback
from beltsort.config.source import ExternalSource, GenicamSource, ReplaySource, SimulatorSource
from beltsort.config.whole import Config

__all__ = [
    "MAX_REFERENCE_HOURS",
    "ApiSettings",
    "Config",
    "ExternalSource",
    "ForwardSettings",
    "GenicamSource",
    "LineSettings",
    "ModbusActuator",
    "ModelSettings",
    "NoActuator",
    "PythonActuator",
    "RecordsSettings",
    "ReplaySource",
    "SimulatedManifold",
    "SimulatorActuator",
    "SimulatorSource",
    "UdpActuator",
    "Valves",
    "is_loopback",
    "load_config",
]
