"""Tries the devices of a line that is not running. Nothing here writes to a valve."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from beltsort.acquisition import curve
from beltsort.acquisition.feed import Reconnecting
from beltsort.api import tls
from beltsort.api.server import listen
from beltsort.config import Config, ModbusActuator, is_loopback
from beltsort.daemon.checkup.result import Grade, Result
from beltsort.daemon.parts import open_source
from beltsort.ejection.hook import Hook
from beltsort.errors import CameraError, ConfigError
from beltsort.wire import Camera

CAMERA_S, MODBUS_S = 10, 2
RENEW_WITHIN = timedelta(days=30)
_NO_SUCH_FUNCTION = 1
logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # It would say each failure again.


def find_camera(config: Config) -> Camera | None:
    """None for another program's, which is known only from its hello."""
    if config.source.keys:
        curve.daemon_keys(config.source.keys)
    if config.source.kind == "external":
        return None
    source, until_s = open_source(config), time.monotonic() + CAMERA_S
    if not isinstance(source, Reconnecting):
        return source.camera
    for connection in source.connections(lambda: not source.fault and time.monotonic() < until_s):
        return connection.camera
    raise CameraError(source.fault or "the camera does not answer; check its power and cable")


def check_state_dir(config: Config) -> Iterator[Result]:
    folder = config.line.state_dir
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise ConfigError(f"{folder} cannot be written; change `line.state_dir`")
    yield Result(Grade.OK, "state", str(folder))


def check_port(config: Config) -> Iterator[Result]:
    listen(config.api.host, config.api.port).close()
    yield Result(Grade.OK, "api", f"port {config.api.port} of {config.api.host} is free")


def check_tls(config: Config) -> Iterator[Result]:
    api = config.api
    if api.certificate:
        expires = tls.expiry(api.certificate, api.key)
        words = f"{api.certificate} is good until {expires:%Y-%m-%d}"
        if expires - datetime.now(UTC) < RENEW_WITHIN:
            yield Result(Grade.WARNING, "tls", f"{words}; renew it")
        else:
            yield Result(Grade.OK, "tls", words)
    elif not is_loopback(api.host):
        words = "tokens cross the network in the clear; set `api.certificate` and `api.key`"
        yield Result(Grade.WARNING, "tls", words)


def check_actuator(config: Config) -> Iterator[Result]:
    settings = config.actuator
    if settings.kind == "modbus":
        yield _read_coils(settings)
    elif settings.kind == "python":
        Hook(settings)
        yield Result(Grade.OK, "actuator", f"{settings.path} loads; it was not connected")
    elif settings.kind in ("none", "simulator"):
        yield Result(Grade.OK, "actuator", f"{settings.kind}: no real valve fires")
    else:
        yield Result(Grade.WARNING, "actuator", f"{settings.kind} is tried only by a valve test")


def _read_coils(settings: ModbusActuator) -> Result:
    name = f"the Modbus server at {settings.host}:{settings.port}"
    first, count = settings.first_coil, settings.valves + 2
    client = ModbusTcpClient(settings.host, port=settings.port, timeout=MODBUS_S, retries=0)
    with contextlib.closing(client):
        if not client.connect():
            raise ConfigError(f"{name} cannot be reached; check `actuator.host` and its cable")
        try:
            reply = client.read_coils(first, count=count, device_id=settings.unit_id)
        except ModbusException, OSError:
            reply = None
    coils = f"coils {first}-{first + count - 1}"
    if reply is None or getattr(reply, "exception_code", 0) == _NO_SUCH_FUNCTION:
        return Result(Grade.WARNING, "actuator", f"{name} connects, but lets no {coils} be read")
    if reply.isError():
        raise ConfigError(f"{name} has no {coils}; check `first_coil`, `valves` and `unit_id`")
    return Result(Grade.OK, "actuator", f"{name} has {coils}")
