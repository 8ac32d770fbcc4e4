"""Stored kernels: their pixels, a person's label, and what another model would make of them."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from sqlalchemy import Connection, select, update

from beltsort.api.access.people import Operator, Person
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body, Id, Name, Words
from beltsort.api.models.labelled import judged_by
from beltsort.api.models.shelved import active, known
from beltsort.api.replies import After, Filter, Limit, Page, content_of
from beltsort.api.work.findings import Explanation, Recheck
from beltsort.api.work.jobs import Jobs
from beltsort.captures.labels import normalise_label
from beltsort.recipe import Threshold
from beltsort.records.evidence import kernel_file, references_file
from beltsort.records.kept import Kept, kept
from beltsort.records.reader import lot_named
from beltsort.records.store import Store
from beltsort.records.tables import MAX_ID, evidence
from beltsort.verdict import Decision, Reason, Verdict

_NPZ, _PNG, _JSON = "application/octet-stream", "image/png", "application/json"
_AT_A_GLANCE = 200
"""A recheck of no more kernels is so short that it need not wait for an upload."""


class Teaching(Body):
    taught: Name | None = Field(description="Its true class. Null takes the label off.")


class Teachings(Teaching):
    ids: list[Annotated[int, Field(ge=0, le=MAX_ID, strict=True)]] = Field(max_length=1000)


class Labelled(BaseModel):
    labelled: list[int]
    evicted: list[int] = Field(description="Or never stored. These were left as they are.")


class Candidate(Body):
    model: Words | None = Field(None, description="By default the active one, as it runs.")
    threshold: Threshold | None = Field(None, strict=True)
    lot: Words | None = None
    kernels: int = Field(10_000, ge=1, le=100_000, strict=True, description="The newest so many.")


def kernel_routes(store: Store, state_dir: Path) -> APIRouter:
    routes = APIRouter(tags=["evidence"])

    @routes.get("/kernels")
    def list_kernels(
        after: After = 0,
        limit: Limit = 100,
        decision: Decision | None = None,
        reason: Reason | None = None,
        label: Filter = None,
        lot: Filter = None,
        taught: Filter = None,
        labelled: Annotated[
            bool | None, Query(description="Whether a person gave a label.")
        ] = None,
        newest_first: bool = False,
    ) -> Page[Kept]:
        """The verdicts whose pixels are stored."""
        with store.reading() as connection:
            items = kept(
                connection, limit, after, decision=decision, reason=reason, label=label,
                lot=lot, taught=taught, labelled=labelled, newest_first=newest_first,
            )  # fmt: skip
        return Page(items=items, next=(items[-1].verdict.id or 0) if items else after)

    @routes.get("/kernels/{id}")
    def get_kernel(id: Id) -> Kept:
        with store.reading() as connection:
            return _found(connection, id)

    @routes.get("/kernels/{id}/counts.npz", **content_of(_NPZ))
    def get_counts(id: Id) -> Response:
        """Its box's raw `counts` (lines, bands, samples) and `corner`, and its `mask`."""
        return _file(kernel_file(state_dir, id), id)

    @routes.get("/kernels/{id}/references.npz", **content_of(_NPZ))
    def get_references(id: Id) -> Response:
        """Its `dark` and `white` (bands, all samples), `wavelengths_nm` and `full_scale`."""
        return _file(references_file(state_dir, str(get_kernel(id).verdict.calibration)), id)

    @routes.put("/kernels/{id}/label")
    def label_kernel(id: Id, teaching: Teaching, who: Operator) -> Kept:
        """A labelled kernel is never evicted. Its verdict stays as it is."""
        with store.writing() as connection:
            _label(connection, id, teaching.taught, who)
            return _found(connection, id)

    @routes.put("/labels")
    def label_kernels(teachings: Teachings, who: Operator) -> Labelled:
        """Gives many kernels one label."""
        with store.writing() as connection:
            done = {id: _label(connection, id, teachings.taught, who) for id in set(teachings.ids)}
        return Labelled(
            labelled=sorted(id for id in done if done[id]),
            evicted=sorted(id for id in done if not done[id]),
        )

    return routes


def viewing_routes(changeover: Changeover, jobs: Jobs, state_dir: Path) -> APIRouter:
    routes = APIRouter(tags=["evidence"])

    def verdict_with(id: Id) -> Verdict:
        with changeover.store.reading() as connection:
            return _found(connection, id).verdict

    def files_of(verdict: Verdict) -> dict[str, Path]:
        references = references_file(state_dir, str(verdict.calibration))
        return {"counts": kernel_file(state_dir, verdict.id or 0), "references": references}

    @routes.get("/kernels/{id}/picture.png", **content_of(_PNG))
    async def get_picture(
        request: Request, verdict: Annotated[Verdict, Depends(verdict_with)]
    ) -> Response:
        """Its box in false colour, a pixel for each of the camera's, transparent round it."""
        reply = await jobs.look(request, "explaining:picture", **files_of(verdict))
        return Response(reply, media_type=_PNG)

    @routes.get("/kernels/{id}/explanation", response_model=Explanation)
    async def get_explanation(
        request: Request, verdict: Annotated[Verdict, Depends(verdict_with)]
    ) -> Response:
        """Its spectrum beside those of good kernels, and a map of where on it something shows."""
        model_dir = await run_in_threadpool(changeover.shelf.find, judged_by(verdict))
        reply = await jobs.look(
            request, "explaining:explain", model_dir=model_dir, **files_of(verdict)
        )
        return Response(reply, media_type=_JSON)

    return routes


def recheck_routes(changeover: Changeover, jobs: Jobs, state_dir: Path) -> APIRouter:
    routes = APIRouter(tags=["evidence"])

    @routes.post("/recheck", response_model=Recheck)
    async def recheck(
        request: Request, candidate: Candidate, _: Operator, __: Annotated[None, Depends(jobs.seat)]
    ) -> Response:
        """Judges stored kernels again, and lists the verdicts that would change."""
        setup, threshold = changeover.setup, candidate.threshold
        if not candidate.model and threshold is None:
            threshold = setup.recipe.threshold
        model = await run_in_threadpool(known, changeover, candidate.model or active(setup))
        if candidate.lot:
            await run_in_threadpool(_require_lot, changeover.store, candidate.lot)
        arguments = {
            "state_dir": state_dir,
            "model_dir": changeover.shelf.folder(model.id),
            "threshold": threshold,
            "lot": candidate.lot,
            "most": candidate.kernels,
        }
        do = jobs.work if candidate.kernels > _AT_A_GLANCE else jobs.look
        return Response(await do(request, "recheck:judge_again", **arguments), media_type=_JSON)

    return routes


def _label(connection: Connection, id: int, taught: str | None, who: Person) -> bool:
    """Says whether the kernel is stored."""
    its, new = evidence.c.verdict == id, taught and normalise_label(taught)
    row = connection.execute(select(evidence.c.taught).where(its)).first()
    if row and row.taught != new:
        connection.execute(update(evidence).where(its).values(taught=new))
        who.does(connection, "label", detail=f"verdict {id}", old=row.taught, new=new)
    return row is not None


def _require_lot(store: Store, name: str) -> None:
    """Or a mistyped name would be answered as if nothing changed."""
    with store.reading() as connection:
        if not connection.scalar(select(lot_named(name))):
            raise HTTPException(404, f"No lot has the name {name!r}.")


def _found(connection: Connection, id: int) -> Kept:
    for one in kept(connection, limit=1, after=id - 1):
        if one.verdict.id == id:
            return one
    raise _not_stored(id)


def _file(path: Path, id: int) -> Response:
    try:
        return Response(path.read_bytes(), media_type=_NPZ)
    except FileNotFoundError:
        raise _not_stored(id) from None


def _not_stored(id: int) -> HTTPException:
    return HTTPException(404, f"No pixels of verdict {id} were stored, or they have been evicted.")
