"""`POST /v1/inspect`. This side only stores the body; a child process reads and judges it."""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from beltsort.api import job, limits
from beltsort.status import ModelStatus
from beltsort.verdict import Verdict

_WATCH_S = 0.1

_FILE = {"type": "string", "format": "binary"}
_FORM = {"file": {"type": "array", "items": _FILE}, "wavelengths_nm": {"type": "string"}}
_BODIES = {
    "multipart/form-data": {"schema": {"type": "object", "properties": _FORM}},
    "application/zip": {"schema": _FILE},
    "application/octet-stream": {"schema": _FILE},
}


class Inspection(BaseModel):
    items: list[Verdict]
    model: ModelStatus


def upload_routes(model_dir: Path | None, scratch_dir: Path) -> APIRouter:
    seat = Depends(limits.Seats(limits.UPLOADS, "uploads"))
    routes = APIRouter(tags=["inspect"], dependencies=[seat])
    turn = asyncio.Lock()  # one child at a time bounds the memory

    @routes.post(
        "/inspect",
        response_model=Inspection,
        openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
    )
    async def inspect(
        request: Request,
        wavelengths_nm: Annotated[str, Query(description="A cube's, comma-separated.")] = "",
    ) -> Response:
        """Verdicts for a capture (a zip, or its files) or one kernel's cube (.npy).

        Nothing is stored and no valve fires.
        """
        if model_dir is None:
            raise HTTPException(409, "The line has no model. Set `path` under [model].")
        order = job.Order(
            model_dir=model_dir.absolute(),
            content_type=request.headers.get("content-type", ""),
            wavelengths_nm=wavelengths_nm,
        )
        async with _scratch_folder(scratch_dir) as folder:
            await _store_body(request, folder / job.BODY)
            (folder / job.ORDER).write_text(order.model_dump_json(), "utf-8")
            async with turn:
                await _run_child(request, folder)
            return await run_in_threadpool(_answer, folder)

    return routes


@asynccontextmanager
async def _scratch_folder(parent: Path) -> AsyncIterator[Path]:
    parent.mkdir(exist_ok=True)
    _require_room(parent)
    folder = Path(tempfile.mkdtemp(dir=parent)).absolute()
    try:
        yield folder
    finally:
        await run_in_threadpool(shutil.rmtree, folder)


def _require_room(folder: Path) -> None:
    if shutil.disk_usage(folder).free < limits.DISK_RESERVE_BYTES:
        raise HTTPException(507, "The upload would take disk space that the line's records need.")


async def _store_body(request: Request, path: Path) -> None:
    chunks = request.stream()
    with path.open("wb") as file:
        try:
            while chunk := await asyncio.wait_for(anext(chunks), limits.STALL_S):
                _require_room(path)
                await run_in_threadpool(file.write, chunk)
        except TimeoutError:
            raise HTTPException(408, f"The upload stalled for {limits.STALL_S} s.") from None


async def _run_child(request: Request, folder: Path) -> None:
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", job.__name__, folder),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        process_group=0,  # Ctrl-C is for the daemon, which ends the child itself
    )
    try:
        async with asyncio.timeout(limits.INSPECTION_S):
            while child.returncode is None:
                _require_room(folder)
                if await request.is_disconnected():
                    raise ClientDisconnect
                await asyncio.sleep(_WATCH_S)
    except TimeoutError:
        detail = f"Not judged within {limits.INSPECTION_S} s. Use `beltsort inspect` elsewhere."
        raise HTTPException(503, detail) from None
    finally:
        if child.returncode is None:
            child.kill()
        await child.communicate(b"")


def _answer(folder: Path) -> Response:
    if (folder / job.REFUSAL).exists():
        raise HTTPException(422, (folder / job.REFUSAL).read_text("utf-8"))
    if not (folder / job.REPLY).exists():
        raise HTTPException(500, "The inspection failed. The daemon's log has the cause.")
    return Response((folder / job.REPLY).read_bytes(), media_type="application/json")
