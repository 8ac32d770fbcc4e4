"""References, and the simulated line's lamp, shutter and tile with which to try them."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel, Field

from beltsort.api.line import Line
from beltsort.api.people import Operator
from beltsort.errors import RefusalError
from beltsort.status import ReferenceKind, ReferenceStatus, Staging


@dataclass(frozen=True)
class InForce:
    id: str | None
    """The verdicts' `calibration`. Null until there is a dark and a white."""
    items: tuple[ReferenceStatus, ...]


class StagingChange(BaseModel, extra="forbid"):
    """What is left out stays as it is."""

    lamp: float | None = Field(None, ge=0, le=2)
    shutter_closed: bool | None = None
    tile: bool | None = None


def calibration_routes(line: Line) -> APIRouter:
    routes = APIRouter(tags=["references"])

    @routes.get("/calibration")
    async def get_references() -> InForce:
        inspector = line.status().inspector
        return InForce(inspector.calibration, inspector.references)

    @routes.post("/calibration/{kind}")
    def take_reference(kind: ReferenceKind, who: Operator) -> InForce:
        """Takes it from the live lines. A refusal (409) keeps the old one. Needs the token."""
        old, new = line.status().inspector.calibration, InForce(*line.take_reference(kind))
        who.did("reference", detail=kind, old=old, new=new.id)
        return new

    @routes.get("/simulator")
    async def get_staging() -> Staging:
        return _staging(line)

    @routes.put("/simulator")
    def stage(change: StagingChange) -> Staging:
        """Dims the simulated lamp, closes the shutter or lays the tile. Needs the token."""
        _staging(line)
        return line.stage(change.model_dump(exclude_none=True))

    return routes


def _staging(line: Line) -> Staging:
    if not (staging := line.status().acquisition.staging):
        raise RefusalError("this line's source is not the simulator")
    return staging
