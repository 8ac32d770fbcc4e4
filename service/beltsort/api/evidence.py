"""Stored kernels: their pixels, a person's label, and what another model would make of them."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from sqlalchemy import Connection, select, update

from beltsort.api.changeover import Changeover
from beltsort.api.exports import content_of
from beltsort.api.fields import Body, Id, Name, Words
from beltsort.api.jobs import Jobs
from beltsort.api.models import active, known
from beltsort.api.pages import After, Filter, Limit, Page
from beltsort.api.people import Operator
from beltsort.recipe import Threshold
from beltsort.records.evidence import kernel_file, references_file
from beltsort.records.kept import Kept, kept
from beltsort.records.reader import lot_named
from beltsort.records.store import Store
from beltsort.records.tables import evidence
from beltsort.verdict import Decision, Reason, Verdict

_NPZ = "application/octet-stream"


class Teaching(Body):
    taught: Name | None = Field(description="Its true class. Null takes the label off.")


class Candidate(Body):
    model: Words | None = Field(None, description="By default the active one, as it runs.")
    threshold: Threshold | None = Field(None, strict=True)
    lot: Words | None = None
    kernels: int = Field(10_000, ge=1, le=100_000, strict=True, description="The newest so many.")


class Ruling(BaseModel, from_attributes=True):
    decision: Decision
    reason: Reason
    label: str | None
    score: float | None


class Change(BaseModel):
    id: int | None
    lot: str | None
    old: Ruling
    new: Ruling


class Recheck(BaseModel):
    model: str
    judged: int = 0
    largest_score_change: float = 0
    changes: list[Change] = Field([], description="In decision, reason or label.")
    skipped: int = Field(0, description="Evicted meanwhile, damaged, or of another camera.")
    last_skipped: str | None = None

    def add(self, old: Verdict, new: Verdict) -> None:
        self.judged += 1
        moved = round(abs((new.score or 0) - (old.score or 0)), 6)
        self.largest_score_change = max(self.largest_score_change, moved)
        if (old.decision, old.reason, old.label) != (new.decision, new.reason, new.label):
            before, after = map(Ruling.model_validate, (old, new))
            self.changes.append(Change(id=old.id, lot=old.lot, old=before, new=after))


def kernel_routes(store: Store, state_dir: Path) -> APIRouter:
    routes = APIRouter(tags=["evidence"])

    @routes.get("/kernels")
    def list_kernels(
        after: After = 0,
        limit: Limit = 100,
        decision: Decision | None = None,
        lot: Filter = None,
        taught: Filter = None,
        newest_first: bool = False,
    ) -> Page[Kept]:
        """The verdicts whose pixels are stored."""
        with store.reading() as connection:
            items = kept(connection, limit, after, decision, lot, taught, newest_first)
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
            old, new = _found(connection, id).taught, teaching.taught and teaching.taught.lower()
            connection.execute(update(evidence).where(evidence.c.verdict == id).values(taught=new))
            who.does(connection, "label", detail=f"verdict {id}", old=old, new=new)
            return _found(connection, id)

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
        return await jobs.reply(
            request,
            "recheck:recheck",
            state_dir=state_dir,
            model_dir=changeover.shelf.folder(model.id),
            threshold=threshold,
            lot=candidate.lot,
            most=candidate.kernels,
        )

    return routes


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
