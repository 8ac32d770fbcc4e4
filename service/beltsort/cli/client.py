"""How a command talks to the running line: its REST API, with the token from its state folder."""

import contextlib
import json
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from beltsort.api.token import load_token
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
        if not (config.line.state_dir / "token").exists():
            raise self._not_running
        self._token = load_token(config.line.state_dir)

    def get(self, route: str) -> Any:
        return self.call("GET", route)

    def call(self, method: str, route: str, body: object = None, timeout_s: float = 30) -> Any:
        """The answer's JSON. A refusal is raised in the daemon's own words."""
        data = self.fetch(method, route, body, timeout_s)
        return json.loads(data) if data else None

    def fetch(self, method: str, route: str, body: object = None, timeout_s: float = 30) -> bytes:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        try:
            with contextlib.closing(HTTPConnection(self._host, self._port, timeout_s)) as link:
                link.request(method, route, None if body is None else json.dumps(body), headers)
                answer = link.getresponse()
                data = answer.read()
        except (OSError, HTTPException):
            raise self._not_running from None
        if answer.status < 300:
            return data
        if answer.getheader("Content-Type") == "application/problem+json":
            raise BeltsortError(json.loads(data)["detail"])
        raise BeltsortError(f"another program answers on port {self._port}; check `api.port`")

    def _port_taken(self) -> int | None:
        run_dir = RunDir.found(self.config)
        if not run_dir or not (snapshot := run_dir.snapshot(Role.API)):
            raise self._not_running
        return urlsplit(str(snapshot.status)).port
