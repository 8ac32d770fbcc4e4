"""How a command talks to the running line: its REST API, with a token."""

import contextlib
import json
import os
import ssl
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from beltsort.api.access.first_token import load_token
from beltsort.api.tls import trusting_only
from beltsort.config import load_config
from beltsort.daemon.rundir import Role, RunDir
from beltsort.errors import BeltsortError

_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Client:
    """It follows no redirect and uses no proxy, so the token goes to the daemon alone."""

    def __init__(self, config_file: Path) -> None:
        self.config = config = load_config(config_file)
        self._not_running = BeltsortError(
            f"line {config.line.name} does not answer; "
            f"start it with `beltsort serve --config {config_file}`"
        )
        self._host = _ANY_ADDRESS.get(config.api.host, config.api.host)
        self._port = config.api.port or self._port_taken()
        self._token = os.environ.get("BELTSORT_TOKEN", "").strip() or self._first_token()
        if not (self._token.isascii() and self._token.isprintable()):
            raise BeltsortError("BELTSORT_TOKEN holds no token; `beltsort token add` makes one")

    def get(self, route: str) -> Any:
        return self.call("GET", route)

    def call(self, method: str, route: str, body: object = None, timeout_s: float = 30) -> Any:
        """The answer's JSON. A refusal is raised in the daemon's own words."""
        data = self.fetch(method, route, body, timeout_s)
        return json.loads(data) if data else None

    def fetch(self, method: str, route: str, body: object = None, timeout_s: float = 30) -> bytes:
        return b"".join(self.stream(method, route, body, timeout_s))

    def stream(
        self, method: str, route: str, body: object = None, timeout_s: float = 30
    ) -> Iterator[bytes]:
        """A `body` of bytes is sent as it is, and any other as JSON."""
        kind = "octet-stream" if isinstance(body, bytes) else "json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": f"application/{kind}"}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        try:
            with contextlib.closing(self._link(timeout_s)) as link:
                link.request(method, route, data, headers)
                answer = link.getresponse()
                if answer.status < 300:
                    yield from iter(lambda: answer.read(1 << 16), b"")
                    return
                refusal = answer.read()
        except ssl.SSLError:
            raise BeltsortError(
                f"what answers on port {self._port} does not show {self.config.api.certificate}; "
                "if that was just renewed or added, restart the daemon"
            ) from None
        except OSError, HTTPException:
            raise self._not_running from None
        if answer.getheader("Content-Type") == "application/problem+json":
            raise BeltsortError(json.loads(refusal)["detail"])
        raise BeltsortError(f"another program answers on port {self._port}; check `api.port`")

    def _link(self, timeout_s: float) -> HTTPConnection:
        if not (certificate := self.config.api.certificate):
            return HTTPConnection(self._host, self._port, timeout_s)
        context = trusting_only(certificate)
        return HTTPSConnection(self._host, self._port, timeout=timeout_s, context=context)

    def _first_token(self) -> str:
        if not (self.config.line.state_dir / "token").exists():
            raise self._not_running
        return load_token(self.config.line.state_dir)

    def _port_taken(self) -> int | None:
        run_dir = RunDir.found(self.config)
        if not run_dir or not (snapshot := run_dir.snapshot(Role.API)):
            raise self._not_running
        return urlsplit(str(snapshot.status)).port
