"""The API's end of a child process that does heavy work in idle time.

The child takes a second to start, and a gallery asks for fifty pictures. So it stays.
"""

import asyncio
import logging
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from beltsort.api import limits
from beltsort.api.work import job

_log = logging.getLogger(__name__)


class Worker:
    """One order at a time, which bounds the memory."""

    def __init__(self, *modules: str) -> None:
        """The child imports these modules of `tasks` as it starts."""
        self._modules = modules
        self._child: Process | None = None
        self._turn = asyncio.Lock()
        self._wanted = False

    async def ask(self, request: Request, limit_s: float, task: str, **arguments: Any) -> bytes:
        """What `task` returns. To cancel this is to end the child."""
        order = job.Order(task=task, arguments=arguments)
        async with self._turn:
            if await request.is_disconnected():
                raise ClientDisconnect
            self._wanted, fit = True, False
            try:
                async with asyncio.timeout(limit_s):
                    status, fit, reply = await self._exchange(order)
            except TimeoutError:
                detail = f"Not done within {limit_s} s. The line is busy, or this is too much."
                raise HTTPException(503, detail) from None
            except (OSError, EOFError) as error:
                _log.warning("The process that was to do `%s` has ended: %r", task, error)
                detail = "The line has had no memory to spare for this. Try again."
                raise HTTPException(503, detail) from error
            finally:
                if not fit:
                    await self._end()
        if status != HTTPStatus.OK:
            raise HTTPException(status, reply.decode())
        return reply

    async def retire_when_idle(self) -> None:
        """Runs until it is cancelled, which ends the child too."""
        try:
            while True:
                await asyncio.sleep(limits.IDLE_S)
                async with self._turn:
                    if not self._wanted:
                        await self._end()
                    self._wanted = False
        finally:
            await self._end()

    async def _exchange(self, order: job.Order) -> tuple[int, bool, bytes]:
        if not self._child or self._child.returncode is not None:
            await self._end()
            self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", job.__name__, *self._modules),
                stdin=PIPE,
                stdout=PIPE,
                process_group=0,  # Ctrl-C is for the daemon, which ends the child itself
            )
        orders, replies = self._child.stdin, self._child.stdout
        assert orders
        assert replies
        orders.write(f"{order.model_dump_json()}\n".encode())
        status, fit, size = map(int, (await replies.readuntil()).split())
        return status, bool(fit), await replies.readexactly(size)

    async def _end(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate(b"")
