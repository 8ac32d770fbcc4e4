"""The live picture's focus and exposure, on a line that may have no references and no model."""

import threading
import time
from contextlib import suppress

from fastapi import APIRouter
from pydantic import BaseModel, Field

from beltsort.api.access.people import Quality
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body
from beltsort.api.line import Line
from beltsort.config import Config
from beltsort.errors import BeltsortError, RefusalError
from beltsort.pipeline.focus import Picture, picture_of
from beltsort.recipe import Setup

FRESH_S = 0.2
"""However many look, the inspector is asked for a line no more often than this."""


class View(BaseModel):
    """The newest line."""

    camera: str
    line: int
    line_rate_hz: float
    exposure_ms: float
    exposure_settable: bool = Field(description="Whether the daemon drives the camera.")
    picture: Picture


class NewExposure(Body):
    exposure_ms: float = Field(gt=0, le=10_000)


class Eye:
    def __init__(self, line: Line, config: Config) -> None:
        self.exposure_settable = config.source.kind == "genicam"
        self._line, self._looking = line, threading.Lock()
        self._view: View | None = None
        self._stale_s = 0.0

    def view(self) -> View | None:
        """None while no lines come. `/v1/status` says why."""
        with self._looking:
            if time.monotonic() >= self._stale_s:
                self._view = None
                with suppress(BeltsortError):
                    self._view = self._look()
                self._stale_s = time.monotonic() + FRESH_S
            return self._view

    def _look(self) -> View:
        camera, number, line = self._line.glimpse()
        return View(
            camera=camera.camera,
            line=number,
            line_rate_hz=camera.line_rate_hz,
            exposure_ms=camera.exposure_ms,
            exposure_settable=self.exposure_settable,
            picture=picture_of(line, camera.full_scale),
        )


def camera_routes(eye: Eye, changeover: Changeover) -> APIRouter:
    routes = APIRouter(tags=["set-up"])

    @routes.get("/camera")
    def get_view() -> View | None:
        """Sharpness, level and saturation of the newest raw line. Null while none come."""
        return eye.view()

    @routes.put("/camera")
    def set_exposure(new: NewExposure, who: Quality) -> Setup:
        """The camera starts a new stream, which needs references of its own."""
        if not eye.exposure_settable:
            raise RefusalError("the daemon does not drive this camera; set the exposure at it")
        with changeover.lock:
            return changeover.run(who, exposure_ms=new.exposure_ms)

    return routes
