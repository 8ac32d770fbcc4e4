"""A real `beltsort serve` on loopback, and a sender that knows only the wire format's manual."""

import contextlib
import json
import re
import signal
import subprocess
import sys
import time
import uuid

import httpx
import numpy as np
import psutil
import zmq

from beltsort.acquisition import curve
from tests.pipeline.scenes import FULL_SCALE, WAVELENGTHS_NM

BELTSORT = [sys.executable, "-m", "beltsort"]


def until(condition, seconds=30):
    """The condition's first true value."""
    end_s = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end_s, f"still not so after {seconds} s"
        time.sleep(0.03)
    return value


def write_config(folder, **sections):
    """An external source and no valves, but for what `sections` add or change."""
    line = {"name": "test", "state_dir": "state", "belt_speed_mm_s": 100, "field_of_view_mm": 96}
    source = {"kind": "external", "endpoint": f"ipc://@beltsort-test-{uuid.uuid4().hex}"}
    defaults = {"line": line, "source": source, "api": {"port": 0}}
    path = folder / "line.toml"
    with path.open("w") as file:
        for name in defaults | sections:
            print(f"[{name}]", file=file)
            for key, value in (defaults.get(name, {}) | sections.get(name, {})).items():
                print(f"{key} = {json.dumps(value, default=str)}", file=file)
    return path


class Served:
    """Runs inside a `with` block, which ends by making sure that no process is left."""

    def __init__(self, config):
        self.config, self.log = config, config.with_name("serve.log")
        self.endpoint = re.search('endpoint = "(.*)"', config.read_text())[1]

    def __enter__(self):
        with self.log.open("w") as log:
            self.process = psutil.Popen([*BELTSORT, "serve", "--config", self.config], stderr=log)
        try:
            self.url = until(self._announced, 120)[0]
        except BaseException:
            self.stop()
            raise
        token = (self.config.parent / "state" / "token").read_text().strip()
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=30)
        return self

    def __exit__(self, *_):
        self.http.close()
        self.stop()

    def _announced(self):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(r"https?://[\d.]+:\d+", self.log.read_text())

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        children = []
        if self.process.poll() is None:
            children = self.process.children(recursive=True)
            self.process.send_signal(how)
        with contextlib.suppress(psutil.TimeoutExpired):
            self.process.wait(60)
        try:
            until(lambda: not any(map(_alive, [self.process, *children])), 15)
        finally:
            for process in filter(_alive, [self.process, *children]):
                process.kill()
        return self.process.wait()

    def child(self, role):
        (found,) = (one for one in self.process.children() if _alive(one) and role in one.cmdline())
        return found

    def status(self):
        return self.http.get("/v1/status").json()

    def everything(self, route):
        """All the pages of /v1/verdicts or /v1/events."""
        items, after = [], 0
        while (page := self.http.get(route, params={"after": after, "limit": 1000}).json())[
            "items"
        ]:
            items, after = items + page["items"], page["next"]
        return items

    def metrics(self):
        rows = (row.rpartition(" ") for row in self.http.get("/metrics").text.splitlines())
        return {name: float(value) for name, _, value in rows if not name.startswith("#")}


def _alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def run(*arguments, **options):
    command = [*BELTSORT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


class Grabber:
    """Sends a `Painting`'s references and lines, each line when it is due."""

    def __init__(self, endpoint, painting, line_rate_hz=200, keys=None, **hello):
        self.stream, self._line_rate_hz = uuid.uuid4().hex, line_rate_hz
        self.socket = zmq.Context().socket(zmq.PUSH)
        if keys:
            curve.present(self.socket, keys)
        self.socket.connect(endpoint)
        camera = {"camera": "painted", "wavelengths_nm": WAVELENGTHS_NM, "full_scale": FULL_SCALE}
        timing = {"line_rate_hz": line_rate_hz, "exposure_ms": 1}
        self._hello = camera | timing | {"samples": painting.dark.shape[1]} | hello
        self.hello()
        self.send("dark", painting.dark, lines=1)
        self.send("white", painting.white, lines=1)
        self._start_ns = time.monotonic_ns()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.context.destroy(linger=5000)

    def send(self, kind, pixels=(), **fields):
        header = {"v": 1, "type": kind, "stream": self.stream} | fields
        self.socket.send_multipart([json.dumps(header).encode(), np.array(pixels, "<u2").tobytes()])

    def hello(self):
        self._greeted_ns = time.monotonic_ns()
        self.send("hello", t_ns=self._greeted_ns, **self._hello)

    def t_ns(self, line):
        return self._start_ns + round(line * 1e9 / self._line_rate_hz)

    def lines(self, raw, first_line=0, block=4):
        for offset in range(0, len(raw), block):
            first, lines = first_line + offset, raw[offset : offset + block]
            time.sleep(max(self.t_ns(first + len(lines) - 1) - time.monotonic_ns(), 0) / 1e9)
            self.send("lines", lines, first_line=first, lines=len(lines), t_ns=self.t_ns(first))
            if time.monotonic_ns() - self._greeted_ns > 1e9:
                self.hello()
