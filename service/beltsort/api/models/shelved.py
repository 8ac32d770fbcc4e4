"""The line's models and its threshold."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from beltsort.api.access.people import Quality
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body
from beltsort.api.replies import Items
from beltsort.api.work import job
from beltsort.api.work.jobs import Jobs, file_body
from beltsort.errors import RefusalError
from beltsort.model.card import Card
from beltsort.model.folder import CARD, REPORT, read_card
from beltsort.recipe import Setup, Threshold
from beltsort.records import usual
from beltsort.records.preview import Preview, preview
from beltsort.records.tables import names, products

_PICTURES_ONLY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
}


class StoredModel(BaseModel):
    id: str
    active: bool
    added: datetime
    card: Card
    has_report: bool = Field(description="Only a model that was trained on this line has one.")


class StoredModels(Items[StoredModel]):
    damaged: list[str] = Field(description="Folders in `state_dir/models` with a damaged card.")


class NewThreshold(Body):
    threshold: Threshold | None = Field(strict=True, description="Null for the model's own.")


def known(changeover: Changeover, id: str) -> StoredModel:
    if not (folder := changeover.shelf.find(id)):
        raise HTTPException(404, f"No model has the id {id!r}.")
    return StoredModel(
        id=id,
        active=id == changeover.setup.recipe.model,
        added=datetime.fromtimestamp((folder / CARD).stat().st_mtime, UTC),
        card=read_card(folder),
        has_report=(folder / REPORT).exists(),
    )


def active(setup: Setup) -> str:
    if not setup.recipe.model:
        raise RefusalError("the line has no model; upload one, or set `path` under [model]")
    return setup.recipe.model


def model_routes(changeover: Changeover, jobs: Jobs) -> APIRouter:
    routes, shelf = APIRouter(tags=["models"]), changeover.shelf

    @routes.get("/models")
    def list_models() -> StoredModels:
        """Oldest first."""
        items = [known(changeover, id) for id in shelf.cards()]
        return StoredModels(items=items, damaged=shelf.damaged())

    @routes.post("/models", status_code=201, openapi_extra=file_body())
    async def upload_model(
        request: Request, who: Quality, _: Annotated[None, Depends(jobs.seat)]
    ) -> StoredModel:
        """A zip of a model's folder, or its files. It is tried apart from the line, and kept."""
        async with jobs.upload(request, "trial:try_model") as (_id, folder):
            id = await run_in_threadpool(shelf.add, folder / job.MODEL)
        await run_in_threadpool(who.did, "model_upload", new=id)
        return await run_in_threadpool(known, changeover, id)

    @routes.post("/models/rollback")
    def roll_back(who: Quality) -> Setup:
        """To the model that ran before this one, at the threshold that it had."""
        with changeover.lock:
            if not (before := changeover.setup.before):
                raise RefusalError("the line has run no other model")
            return changeover.run(who, model=before.model, threshold=before.threshold)

    @routes.get("/models/{id}")
    def get_model(id: str) -> StoredModel:
        return known(changeover, id)

    @routes.get("/models/{id}/report.html", response_class=HTMLResponse)
    def get_model_report(id: str) -> HTMLResponse:
        """The page that `beltsort train` wrote."""
        if not known(changeover, id).has_report:
            raise HTTPException(404, f"The model {id!r} has no report: its scores are on its card.")
        return HTMLResponse((shelf.folder(id) / REPORT).read_bytes(), headers=_PICTURES_ONLY)

    @routes.delete("/models/{id}", status_code=204)
    def discard_model(id: str, who: Quality) -> None:
        """Only one that has judged nothing, and that nothing names."""
        with changeover.lock, changeover.store.writing() as connection:
            if need := _need_for(known(changeover, id).id, changeover.setup, connection):
                raise RefusalError(f"the model {id} must be kept, as {need}")
            who.does(connection, "model_discard", old=id)
            shelf.remove(id)

    @routes.post("/models/{id}/activate")
    def activate(id: str, who: Quality) -> Setup:
        """While sorting, and at its own threshold. A model that does not fit changes nothing."""
        with changeover.lock:
            return changeover.run(who, model=known(changeover, id).id, threshold=None)

    return routes


def threshold_routes(changeover: Changeover) -> APIRouter:
    routes = APIRouter(tags=["models"])

    @routes.get("/setup")
    async def get_setup() -> Setup:
        """The lot, product, model and settings that the line runs with."""
        return changeover.setup

    @routes.put("/threshold")
    def set_threshold(new: NewThreshold, who: Quality) -> Setup:
        with changeover.lock:
            return changeover.run(who, model=active(changeover.setup), threshold=new.threshold)

    @routes.get("/threshold/preview")
    def preview_threshold(
        threshold: Annotated[float, Query(ge=0, le=1)],
        kernels: Annotated[int, Query(ge=1, le=100_000, description="How far back.")] = 10_000,
    ) -> Preview:
        """What it would have done to the latest kernels that the active model judged."""
        with changeover.store.reading() as connection:
            return preview(connection, active(changeover.setup), threshold, kernels)

    @routes.post("/drift/reset", status_code=204)
    def reset_drift(who: Quality) -> None:
        """What is usual with the active model is learned anew, from the next kernels."""
        model = active(changeover.setup)
        with changeover.store.writing() as connection:
            usual.forget(connection, model)
            who.does(connection, "drift_reset", detail=model)

    return routes


def _need_for(id: str, setup: Setup, connection: Connection) -> str | None:
    if id in (
        setup.recipe.model,
        setup.before and setup.before.model,
        setup.configured.get("model"),
    ):
        return "the line runs it, would roll back to it, or has it in its config file"
    if connection.scalar(select(names.c.id).where(names.c.name.startswith(id, autoescape=True))):
        return "its verdicts could not be judged again without it"
    for name, recipe in connection.execute(select(products)):
        if recipe["model"] == id:
            return f"the product {name} names it"
    return None
