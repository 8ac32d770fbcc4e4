"""The real server and store on loopback, in front of a line that only holds a status."""

import time
from contextlib import contextmanager
from dataclasses import replace

import httpx

from beltsort.api.server import Server
from beltsort.status import LineStatus, Mode


class StillLine:
    def __init__(self):
        self.now = LineStatus(name="test", ready=True, reasons=(), mode=Mode.SORT)

    def status(self):
        return self.now

    def set_mode(self, mode):
        self.now = replace(self.now, mode=mode)


@contextmanager
def serve(line, state_dir, model_dir=None):
    with Server(line, state_dir, "127.0.0.1", 0, model_dir) as server, connect(server) as client:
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
