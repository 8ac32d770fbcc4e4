"""The real server and store on loopback, in front of a line that only holds a status."""

import time
from contextlib import contextmanager
from dataclasses import replace

import httpx
import numpy as np

from beltsort.api.server import Server
from beltsort.config import Config
from beltsort.recipe import Setup
from beltsort.status import LineStatus, Mode
from beltsort.wire import Camera


class StillLine:
    def __init__(self):
        self.now = LineStatus(name="test", ready=True, reasons=(), mode=Mode.SORT)

    def status(self):
        return self.now

    def set_mode(self, mode):
        self.now = replace(self.now, mode=mode)

    def strips(self):
        return []

    def prepare(self, setup):
        pass

    def take(self, setup):
        self.setup = setup


class SeeingLine(StillLine):
    """Its camera has the exposure that it was last told to take."""

    setup = Setup()

    def glimpse(self):
        timing = {"line_rate_hz": 100, "exposure_ms": self.setup.recipe.exposure_ms or 1}
        camera = Camera(camera="still", samples=8, wavelengths_nm=[1000], full_scale=255, **timing)
        return camera, 0, np.zeros((1, 8), np.uint16)


def configured(state_dir, model_dir=None, port=0, **sections):
    line = {"name": "test", "state_dir": state_dir, "belt_speed_mm_s": 100, "field_of_view_mm": 96}
    plain = {"source": {"kind": "external"}, "model": {"path": model_dir}, "api": {"port": port}}
    return Config.model_validate(plain | sections | {"line": line | sections.get("line", {})})


@contextmanager
def serve(line, state_dir, model_dir=None, **sections):
    config = configured(state_dir, model_dir, **sections)
    with Server(line, config) as server, connect(server) as client:
        yield client


def connect(server):
    return httpx.Client(base_url=server.url, timeout=120, trust_env=False)


def problem(reply, status):
    """The detail of a reply that must be a problem document with this status."""
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    document = reply.json()
    assert document.keys() == {"type", "title", "status", "detail"}
    assert document["status"] == status
    return document["detail"]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found
