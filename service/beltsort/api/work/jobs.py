"""Heavy work for a request. This side only stores the body; a child process does the rest."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from beltsort.api import limits
from beltsort.api.work import job
from beltsort.api.work.worker import Worker

_WATCH_S = 0.1
_FILE = {"type": "string", "format": "binary"}


def file_body(**form_fields: dict[str, str]) -> dict[str, Any]:
    """For OpenAPI: a file as the body, or a form of files and these fields."""
    form = {"file": {"type": "array", "items": _FILE}} | form_fields
    content = {
        "multipart/form-data": {"schema": {"type": "object", "properties": form}},
        "application/zip": {"schema": _FILE},
        "application/octet-stream": {"schema": _FILE},
    }
    return {"requestBody": {"required": True, "content": content}}


class Jobs:
    """Each gives what a task returns. There are two workers, so no look waits for a long job."""

    def __init__(self, scratch_dir: Path) -> None:
        self.seat = limits.Seats(limits.UPLOADS, "uploads")
        """A route that starts a long job depends on this."""
        self._look_seat = limits.Seats(limits.LOOKS, "looks at kernels")
        self._scratch_dir = scratch_dir
        shutil.rmtree(scratch_dir, ignore_errors=True)  # what a crash left
        self._short, self._long = Worker("explaining", "recheck"), Worker("inspection")

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        retiring = [
            asyncio.create_task(one.retire_when_idle()) for one in (self._short, self._long)
        ]
        yield
        await _cancel(*retiring)

    async def look(self, request: Request, task: str, **arguments: Any) -> bytes:
        """Once begun it is finished, even if its client has gone: that costs less than a start."""
        async with asynccontextmanager(self._look_seat.__call__)():
            return await self._short.ask(request, limits.LOOK_S, task, **arguments)

    async def work(self, request: Request, task: str, **arguments: Any) -> bytes:
        """It is given up if its client goes, or the disk fills."""
        work = asyncio.create_task(self._long.ask(request, limits.INSPECTION_S, task, **arguments))
        try:
            while not (await asyncio.wait([work], timeout=_WATCH_S))[0]:
                _require_room(self._scratch_dir.parent)
                if await request.is_disconnected():
                    raise ClientDisconnect
            return work.result()
        finally:
            await _cancel(work)

    @asynccontextmanager
    async def upload(
        self, request: Request, task: str, **arguments: Any
    ) -> AsyncIterator[tuple[bytes, Path]]:
        """`task` also takes the `body`, as a file. Its folder is given too, and then removed."""
        async with _scratch_folder(self._scratch_dir) as folder:
            await _store_body(request, folder / job.BODY)
            arguments |= {"content_type": request.headers.get("content-type", "")}
            try:
                reply = await self.work(request, task, body=folder / job.BODY, **arguments)
            except HTTPException as refusal:
                refusal.detail = refusal.detail.replace(f"{folder}{os.sep}", "")
                raise
            yield reply, folder


async def _cancel(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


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
