"""The API on its socket, served from a background thread."""

import asyncio
import shutil
import socket
import sys
import threading
from ipaddress import ip_address
from pathlib import Path
from typing import Self

import uvicorn

from beltsort.api import limits
from beltsort.api.app import create_app
from beltsort.api.line import Line
from beltsort.api.token import load_token
from beltsort.errors import ConfigError
from beltsort.records.reader import Reader

_GRACE_S = 0.5

_HEADERS = [("X-Content-Type-Options", "nosniff"), ("X-Frame-Options", "DENY")]


class Server:
    """Listens from when it is made, and answers inside a `with` block. Port 0 takes a free one."""

    def __init__(
        self, line: Line, state_dir: Path, host: str, port: int, model_dir: Path | None
    ) -> None:
        token = load_token(state_dir)
        listener = _listen(host, port)
        address, port = listener.getsockname()[:2]
        self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        scratch_dir = state_dir / "uploads"
        shutil.rmtree(scratch_dir, ignore_errors=True)  # what a crash left
        self._reader = Reader(state_dir)
        self._app = create_app(
            line,
            self._reader,
            token,
            loopback=ip_address(address).is_loopback,
            model_dir=model_dir,
            scratch_dir=scratch_dir,
        )
        config = uvicorn.Config(
            self._app, ws="none", log_config=None, log_level="error", headers=_HEADERS
        )
        self._uvicorn = _ImpatientServer(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([listener],), name="api")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._app.state.closing = self._uvicorn.should_exit = True
        self._thread.join()
        self._reader.close()


class _ImpatientServer(uvicorn.Server):
    """Hangs up on clients that would hold up the shutdown. Their routes then end as usual."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_GRACE_S, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ConfigError(
            f"The API cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another port or host."
        ) from error
    # Connections inherit these. asyncio sets the first only on sockets that it opened itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, limits.STALL_S * 1000)
    return listener
