"""Opening and closing lots, and their holds."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field, field_validator
from sqlalchemy import Connection

from beltsort.api.access.people import Operator, Person, Quality, Role
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body, Id, Name, Words
from beltsort.api.records.products import recipe_of
from beltsort.api.replies import After, Limit, Page
from beltsort.errors import RefusalError
from beltsort.recipe import Recipe, Setup
from beltsort.records import journal, lots, overruled
from beltsort.records.lots import Lot
from beltsort.records.store import Store


class NewLot(Body):
    name: Annotated[Words, Field(max_length=100)]
    product: Name | None = Field(None, description="Without one, the line runs on as it is.")

    @field_validator("name")
    @classmethod
    def _is_not_automatic(cls, name: str) -> str:
        if name.startswith(journal.AUTOMATIC):
            raise ValueError(f"only automatic lots begin with `{journal.AUTOMATIC}`")
        return name


class Because(Body):
    reason: Words


def found(connection: Connection, id: int) -> Lot:
    if lot := lots.find(connection, id):
        return lot
    raise HTTPException(404, f"No lot has the id {id}. /v1/lots?name= finds one by its name.")


def lot_with(store: Store, id: int) -> Lot:
    with store.reading() as connection:
        return found(connection, id)


def lot_routes(changeover: Changeover) -> APIRouter:
    routes, store = APIRouter(tags=["lots"]), changeover.store

    @routes.get("/lots")
    def list_lots(
        after: After = 0,
        limit: Limit = 100,
        name: str | None = None,
        on_hold: bool = False,
        search: Annotated[str | None, Query(max_length=100, description="In its name.")] = None,
        newest_first: bool = False,
    ) -> Page[Lot]:
        """Lots with their totals, oldest first."""
        with store.reading() as connection:
            items = lots.page(connection, after, limit, name, on_hold, search, newest_first)
        return Page(items=items, next=items[-1].id if items else after)

    @routes.get("/lots/{id}")
    def get_lot(id: Id) -> Lot:
        return lot_with(store, id)

    @routes.post("/lots", status_code=201)
    def open_lot(new: NewLot, who: Operator) -> Lot:
        """Closes the open lot and applies the product, all at once or not at all."""
        with changeover.lock:
            old = changeover.setup
            with store.reading() as connection:
                recipe = _allowed(connection, new.product, who) if new.product else old.recipe
            setup = _ended(old).running(recipe).but(lot=new.name, product=new.product)
            with changeover.to(setup, who) as connection:
                _close(connection, old, who, new.name)
                if new.product:
                    overruled.settle(connection, new.product)
                id = lots.add(
                    connection, new.name, who.name, product=new.product, recipe=dict(recipe)
                )
                who.does(connection, "lot", detail="opened", old=old.lot, new=new.name)
        return lot_with(store, id)

    @routes.post("/lots/{id}/close")
    def close_lot(id: Id, who: Operator) -> Lot:
        """Verdicts then go to the automatic lot. The line keeps the product's settings."""
        with changeover.lock:
            old, lot = changeover.setup, lot_with(store, id)
            if lot.name != old.lot:
                raise RefusalError(f"lot {lot.name!r} is automatic, or is closed already")
            with changeover.to(_ended(old), who) as connection:
                _close(connection, old, who, None)
        return lot_with(store, id)

    return routes


def hold_routes(store: Store) -> APIRouter:
    routes = APIRouter(tags=["lots"])

    @routes.post("/lots/{id}/hold")
    def hold_lot(id: Id, because: Because, who: Quality) -> Lot:
        with store.writing() as connection:
            lot = found(connection, id)
            if not journal.hold(connection, id, because.reason, who.name):
                raise RefusalError(f"lot {lot.name!r} is on hold already: {lot.hold}")
            return found(connection, id)

    @routes.post("/lots/{id}/release")
    def release_lot(id: Id, because: Because, who: Quality) -> Lot:
        """Whatever goes wrong afterwards puts it on hold again."""
        with store.writing() as connection:
            if not (lot := found(connection, id)).hold:
                raise RefusalError(f"lot {lot.name!r} is not on hold")
            lots.release(connection, id)
            who.does(connection, "release", lot=lot.name, detail=because.reason, old=lot.hold)
            return found(connection, id)

    return routes


def _allowed(connection: Connection, product: str, who: Person) -> Recipe:
    """Only quality may undo what quality did."""
    person = overruled.by_whom(connection).get(product)
    if person and who.role is not Role.QUALITY:
        raise RefusalError(
            f"{person} has replaced the model or threshold that {product} names, and this would "
            "bring it back. Have quality save the product again, or open the lot without a "
            "product to run on as the line is"
        )
    return recipe_of(connection, product)


def _ended(setup: Setup) -> Setup:
    if setup.challenge:
        raise RefusalError("a challenge test is running; end it first")
    return setup.but(lot=None, product=None)


def _close(connection: Connection, old: Setup, who: Person, successor: str | None) -> None:
    if old.lot:
        who.does(connection, "lot", detail="closed", old=old.lot, new=successor)
        lots.close(connection, old.lot)
