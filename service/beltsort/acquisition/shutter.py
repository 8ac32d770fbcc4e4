"""Keeps a camera's shutter closed for as long as the inspector keeps asking."""

import logging
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from beltsort.errors import CameraError

log = logging.getLogger(__name__)


@runtime_checkable
class Shuttered(Protocol):
    has_shutter: bool

    def close_shutter(self) -> None: ...

    def open_shutter(self) -> None: ...


@dataclass(frozen=True)
class KeepShut:
    """It lapses, so that no crash leaves the camera blind."""

    until_ns: int


class Shutter:
    def __init__(self) -> None:
        self.until_ns = 0
        self._closed = False

    def move(self, source: object, now_ns: int) -> None:
        if (now_ns < self.until_ns) == self._closed:
            return
        self._closed = not self._closed
        if isinstance(source, Shuttered) and source.has_shutter:
            try:
                source.close_shutter() if self._closed else source.open_shutter()
            except CameraError as error:
                log.warning("%s", error)  # The inspector sees from the pixels that it has stuck.
