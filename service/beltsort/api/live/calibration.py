"""The dark and white references."""

from dataclasses import dataclass

from fastapi import APIRouter

from beltsort.api.access.people import Operator
from beltsort.api.line import Line
from beltsort.status import ReferenceKind, ReferenceStatus


@dataclass(frozen=True)
class InForce:
    id: str | None
    """The verdicts' `calibration`. Null until there is a dark and a white."""
    items: tuple[ReferenceStatus, ...]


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

    return routes
