"""Heavy work for a request. This side only stores the body; a child process does the rest."""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from beltsort.api import job, limits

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
    def __init__(self, scratch_dir: Path) -> None:
        self.seat = limits.Seats(limits.UPLOADS, "uploads")
        """A route that starts a job depends on this."""
        self._scratch_dir = scratch_dir
        shutil.rmtree(scratch_dir, ignore_errors=True)  # what a crash left
        self._turn = asyncio.Lock()  # one child at a time bounds the memory

    @asynccontextmanager
    async def done(self, request: Request, task: str, **arguments: Any) -> AsyncIterator[Path]:
        """Gives the folder in which `task`, a `module:function` of this package, has worked."""
        order = job.Order(task=f"{__package__}.{task}", arguments=arguments)
        async with _scratch_folder(self._scratch_dir) as folder:
            await _store_body(request, folder / job.BODY)
            (folder / job.ORDER).write_text(order.model_dump_json(), "utf-8")
            async with self._turn:
                await _run_child(request, folder)
            if (folder / job.REFUSAL).exists():
                raise HTTPException(422, (folder / job.REFUSAL).read_text("utf-8"))
            if not (folder / job.REPLY).exists():
                raise HTTPException(500, "The job failed. The daemon's log has the cause.")
            yield folder

    async def reply(self, request: Request, task: str, **arguments: Any) -> Response:
        """The JSON that `task` returns."""
        async with self.done(request, task, **arguments) as folder:
            text = await run_in_threadpool((folder / job.REPLY).read_bytes)
        return Response(text, media_type="application/json")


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
        detail = f"Not judged within {limits.INSPECTION_S} s. Ask for less at once."
        raise HTTPException(503, detail) from None
    finally:
        if child.returncode is None:
            child.kill()
        await child.communicate(b"")
