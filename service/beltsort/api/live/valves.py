"""The valve tests. They work outside `sort` only."""

from typing import Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, NonNegativeInt, model_validator

from beltsort.api.access.people import Operator
from beltsort.api.fields import Body
from beltsort.api.line import Line
from beltsort.status import AimedPiece


class ValveTest(Body):
    valves: list[NonNegativeInt] = Field([], max_length=1024, description="Left out: all.")
    pulse_ms: float = Field(50, ge=1, le=1000)
    every_ms: float = Field(250, le=5000)

    @model_validator(mode="after")
    def _closes_between(self) -> Self:
        if not self.pulse_ms < self.every_ms:
            raise ValueError("`pulse_ms` must be shorter than `every_ms`")
        return self


class Started(BaseModel):
    seconds: float


class Aim(Body):
    wait_s: float = Field(30, gt=0, le=120)


def valve_routes(line: Line) -> APIRouter:
    routes = APIRouter(prefix="/valves", tags=["commissioning"])

    @routes.post("/test", status_code=202)
    def test_valves(who: Operator, test: ValveTest | None = None) -> Started:
        """Opens the valves one after another. Setting any mode ends it."""
        test = test or ValveTest()
        seconds = line.test_valves(test.valves, test.pulse_ms, test.every_ms)
        who.did("valve_test", new=test.model_dump())
        return Started(seconds=seconds)

    @routes.delete("/test", status_code=204)
    def end_valve_test(_: Operator) -> None:
        """Ends a test of either kind."""
        line.end_valve_test()

    @routes.post("/aim")
    def aim_at_piece(who: Operator, aim: Aim | None = None) -> AimedPiece:
        """Waits for the next piece on the belt, and fires at it as at a reject."""
        piece = line.aim_at_piece((aim or Aim()).wait_s)
        who.did("valve_test", detail="at a test piece", new={"valves": piece.valves})
        return piece

    return routes
