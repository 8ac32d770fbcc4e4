"""Challenge tests: known bad pieces are fed alone, and counted again in the reject bin."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import Connection, select

from beltsort.api.access.people import Operator
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body, Words
from beltsort.errors import RefusalError
from beltsort.records import journal, lots, tables
from beltsort.records.lots import Challenge

Count = Annotated[int, Field(ge=0, le=100_000, strict=True)]


class Feeding(Body):
    pieces: Words = Field(description="What they are.")
    fed: Count = Field(ge=1)


class Recovery(Body):
    recovered: Count


def challenge_routes(changeover: Changeover) -> APIRouter:
    routes = APIRouter(tags=["lots"])

    @routes.get("/challenge")
    def get_challenge() -> Challenge | None:
        """The test that is running, with its counts so far."""
        name = changeover.setup.challenge
        with changeover.store.reading() as connection:
            return _named(connection, name) if name else None

    @routes.post("/challenge", status_code=201)
    def start_challenge(feeding: Feeding, who: Operator) -> Challenge:
        """Until it is ended, verdicts are the test's and stay out of the open lot's totals."""
        with changeover.lock:
            old, now = changeover.setup, datetime.now(UTC)
            if old.challenge:
                raise RefusalError("a challenge test is running already; end it first")
            name = f"{journal.AUTOMATIC}challenge-{now:%Y-%m-%d}-{old.revision + 1}"
            with changeover.to(old.but(challenge=name), who) as connection:
                lot = journal.lot_id(connection, old.lot or journal.automatic_lot(now), now)
                who.does(connection, "challenge", detail="started", new=dict(feeding))
                lots.add(connection, name, who.name, challenge_of=lot, **dict(feeding))
                return _named(connection, name)

    @routes.post("/challenge/end")
    def end_challenge(recovery: Recovery, who: Operator) -> Challenge:
        """A piece that was accepted or not recovered may be in the product, and holds the lot."""
        with changeover.lock:
            if not (name := changeover.setup.challenge):
                raise RefusalError("no challenge test is running")
            with changeover.to(changeover.setup.but(challenge=None), who) as connection:
                test, recovered = _named(connection, name), recovery.recovered
                if recovered > test.fed:
                    raise RefusalError(f"{test.fed} pieces were fed, so {recovered} is too many")
                who.does(connection, "challenge", detail="ended", new=dict(recovery))
                lots.close(connection, name, recovered=recovered)
                if failure := _failure(test, recovered):
                    journal.hold(connection, test.id, f"challenge: {failure}")
                return _named(connection, name)

    return routes


def _failure(test: Challenge, recovered: int) -> str | None:
    """Too few detected is no failure by itself: pieces that touch may count as one."""
    if recovered < test.fed:
        return f"{recovered} of {test.fed} seeded pieces were recovered"
    if test.detected < test.fed and test.accepted:
        return f"{test.detected} of {test.fed} pieces were detected, and {test.accepted} accepted"
    return None


def _named(connection: Connection, name: str) -> Challenge:
    around = select(tables.lots.c.challenge_of).where(tables.lots.c.name == name)
    return lots.challenges(connection, connection.execute(around).scalar_one())[-1]
