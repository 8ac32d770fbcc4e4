"""The simulated line's controls: its lamp, lens and tile, what is fed, and its faults."""

from fastapi import APIRouter
from pydantic import Field

from beltsort.api.fields import Body
from beltsort.api.line import Line
from beltsort.errors import RefusalError
from beltsort.status import Fed, Staging


class StagingChange(Body):
    """What is left out stays as it is."""

    lamp: float | None = Field(None, ge=0, le=2)
    shutter_closed: bool | None = None
    tile: bool | None = None
    defocus_px: float | None = Field(None, ge=0, le=8)
    drop: float | None = Field(None, ge=0, le=1)
    feed: Fed | None = None
    extra_foreign: float | None = Field(None, ge=0, le=1)
    extra_damp: float | None = Field(None, ge=0, le=1)


def simulator_routes(line: Line) -> APIRouter:
    routes = APIRouter(tags=["simulator"])

    @routes.get("/simulator")
    async def get_staging() -> Staging:
        return _staging(line)

    @routes.put("/simulator")
    def stage(change: StagingChange) -> Staging:
        """Changes what the simulated camera sees or sends. Needs the token."""
        _staging(line)
        return line.stage(change.model_dump(exclude_none=True))

    return routes


def _staging(line: Line) -> Staging:
    if not (staging := line.status().acquisition.staging):
        raise RefusalError("this line's source is not the simulator")
    return staging
