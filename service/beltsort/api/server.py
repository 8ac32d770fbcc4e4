"""The API on its socket, served from a background thread."""

import asyncio
import socket
import sys
import threading
from ipaddress import ip_address
from typing import Self

import uvicorn

from beltsort.api import limits, tls
from beltsort.api.app import create_app
from beltsort.api.line import Line
from beltsort.config import Config
from beltsort.errors import ConfigError
from beltsort.records.reader import Reader
from beltsort.records.store import Store

_GRACE_S = 0.5

_HEADERS = [("X-Content-Type-Options", "nosniff"), ("X-Frame-Options", "DENY")]


class Server:
    """Listens from when it is made, and answers inside a `with` block. Port 0 takes a free one."""

    def __init__(self, line: Line, config: Config) -> None:
        api = config.api
        secure = tls.serving(api.certificate, api.key) if api.certificate else None
        listener = listen(api.host, api.port)
        address, port = listener.getsockname()[:2]
        host = f"[{address}]" if ":" in address else address
        self.url = f"{'https' if secure else 'http'}://{host}:{port}"
        self._store, self._reader = Store(config.line.state_dir), Reader(config.line.state_dir)
        loopback = ip_address(address).is_loopback
        self._app = create_app(line, config, self._store, self._reader, loopback=loopback)
        settings = uvicorn.Config(
            self._app,
            ws="none",
            log_config=None,
            log_level="error",
            headers=_HEADERS,
            ssl_context_factory=(lambda *_: secure) if secure else None,
        )
        self._uvicorn = _ImpatientServer(settings)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([listener],), name="api")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._app.state.closing = self._uvicorn.should_exit = True
        self._thread.join()
        self._app.state.trainings.cancel()
        self._app.state.recordings.cancel()
        self._reader.close()
        self._store.close()


class _ImpatientServer(uvicorn.Server):
    """Hangs up on clients that would hold up the shutdown. Their routes then end as usual."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_GRACE_S, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def listen(host: str, port: int) -> socket.socket:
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
