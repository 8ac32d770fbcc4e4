"""`POST /v1/inspect`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from beltsort.api.changeover import Changeover
from beltsort.api.models.shelved import active
from beltsort.api.work.jobs import Jobs, file_body
from beltsort.status import ModelStatus
from beltsort.verdict import Verdict


class Inspection(BaseModel):
    items: list[Verdict]
    model: ModelStatus


def upload_routes(changeover: Changeover, jobs: Jobs) -> APIRouter:
    routes = APIRouter(tags=["inspect"], dependencies=[Depends(jobs.seat)])
    body = file_body(wavelengths_nm={"type": "string"})

    @routes.post("/inspect", response_model=Inspection, openapi_extra=body)
    async def inspect(
        request: Request,
        wavelengths_nm: Annotated[str, Query(description="A cube's, comma-separated.")] = "",
    ) -> Response:
        """Verdicts for a capture (a zip, or its files) or one kernel's cube (.npy).

        Nothing is stored and no valve fires.
        """
        setup = changeover.setup
        arguments = {
            "wavelengths_nm": wavelengths_nm,
            "model_dir": await run_in_threadpool(changeover.shelf.folder, active(setup)),
            "threshold": setup.recipe.threshold,
        }
        async with jobs.upload(request, "inspection:inspect_upload", **arguments) as (reply, _):
            return Response(reply, media_type="application/json")

    return routes
