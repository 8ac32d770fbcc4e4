"""Short looks at stored kernels, taken by a child that has only idle time.

A job's child takes a second to start, and a gallery asks for fifty pictures. So this one stays.
"""

import asyncio
import logging
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from starlette.requests import ClientDisconnect

from beltsort.api import limits, viewing
from beltsort.api.job import Order

_IDLE_S = 600
"""It gives its memory back when nobody has looked for this long."""
_log = logging.getLogger(__name__)


class Viewer:
    def __init__(self) -> None:
        self._seat = asynccontextmanager(limits.Seats(limits.LOOKS, "looks at kernels").__call__)
        self._child: Process | None = None
        self._turn = asyncio.Lock()
        self._wanted = False

    async def ask(self, request: Request, task: str, **arguments: Any) -> bytes:
        """What `task`, one of the functions that `viewing` lists, returns."""
        async with self._seat(), self._turn:
            if await request.is_disconnected():
                raise ClientDisconnect
            self._wanted = True
            try:
                async with asyncio.timeout(limits.LOOK_S):
                    status, reply = await self._exchange(Order(task=task, arguments=arguments))
            except (OSError, EOFError) as error:  # a timeout is an OSError
                _log.warning("The viewer ended or gave no answer to `%s`: %r", task, error)
                await self._end()
                detail = "The line has had no time or memory to spare for this. Try again."
                raise HTTPException(503, detail) from error
        if status != HTTPStatus.OK:
            raise HTTPException(status, reply.decode())
        return reply

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        retiring = asyncio.create_task(self._retire_when_idle())
        yield
        retiring.cancel()
        await self._end()

    async def _exchange(self, order: Order) -> tuple[int, bytes]:
        if not self._child or self._child.returncode is not None:
            await self._end()
            self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", viewing.__name__),
                stdin=PIPE,
                stdout=PIPE,
                process_group=0,  # Ctrl-C is for the daemon, which ends the child itself
            )
        orders, replies = self._child.stdin, self._child.stdout
        assert orders
        assert replies
        orders.write(f"{order.model_dump_json()}\n".encode())
        status, size = map(int, (await replies.readuntil()).split())
        return status, await replies.readexactly(size)

    async def _retire_when_idle(self) -> None:
        while True:
            await asyncio.sleep(_IDLE_S)
            async with self._turn:
                if not self._wanted:
                    await self._end()
                self._wanted = False

    async def _end(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate(b"")
