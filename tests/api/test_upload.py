import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil
import pytest

from beltsort.api import limits
from beltsort.api.server import Server
from beltsort.api.work import job
from beltsort.captures.capture import open_capture
from beltsort.model.session import Model
from beltsort.pipeline import offline
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene
from tests.api.served import configured, connect, eventually, problem, serve
from tests.api.uploads import npy, zipped
from tests.model.graphs import write_model

INSPECT = "/v1/inspect"


@pytest.fixture
def model_dir(tmp_path):
    return write_model(tmp_path / "model")


@pytest.fixture
def client(line, tmp_path, model_dir):
    with serve(line, tmp_path, model_dir) as client:
        yield client


def children():
    own = [
        one for one in psutil.process_iter(["ppid", "cmdline"]) if one.info["ppid"] == os.getpid()
    ]
    return [child for child in own if job.__name__ in (child.info["cmdline"] or ())]


def start_upload(client, length):
    """A connection that has announced a body and sent none of it."""
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    head = f"POST {INSPECT} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def test_a_capture_gets_the_verdicts_of_inspect_and_leaves_nothing(client, tmp_path, model_dir):
    header = write_scene(tmp_path / "tray", Scene(camera="n17e"), lines=260)
    verdicts = offline.judge_capture(open_capture(header), Model(model_dir, "cpu"))
    expected = [verdict.as_json() for verdict in verdicts]
    assert len(expected) > 5
    reply = client.post(INSPECT, content=zipped(tmp_path / "tray")).json()
    assert reply["items"] == expected
    assert reply["model"]["id"] == expected[0]["model"]
    assert client.get("/v1/verdicts").json()["items"] == []
    eventually(lambda: not any((tmp_path / "uploads").iterdir()))


def test_a_cube_in_a_form_gets_one_verdict_and_the_child_ends_once_idle(
    line, tmp_path, model_dir, monkeypatch
):
    cube = np.full((8, 8, 3), [0.2, 0.4, 0.6])
    form = {"files": {"file": npy(cube)}, "data": {"wavelengths_nm": json.dumps([1e3, 1200, 1400])}}
    monkeypatch.setattr(limits, "IDLE_S", 0.05)
    with serve(line, tmp_path, model_dir) as client:
        (verdict,) = client.post(INSPECT, **form).json()["items"]
        eventually(lambda: children() == [])
    assert (verdict["decision"], verdict["label"], verdict["area_px"]) == ("reject", "bad", 64)


def test_a_wrong_upload_is_refused_with_the_cause_and_no_path_of_the_daemon(client):
    detail = problem(client.post(INSPECT, content=b"hello"), 422)
    assert detail.startswith("upload: neither a zip nor a .npy file")
    (child,) = children()
    assert problem(client.post(INSPECT, content=b"again"), 422) == detail
    assert children() == [child]


def test_a_client_that_hangs_up_ends_the_child_and_the_next_gets_its_own_reply(client):
    with start_upload(client, 2) as connection:
        connection.sendall(b"PK")
        (child,) = eventually(children)
        child.suspend()
    eventually(lambda: not child.is_running())
    assert "neither a zip" in problem(client.post(INSPECT, content=b"hello"), 422)


def test_a_line_with_no_model_says_so(line, tmp_path):
    with serve(line, tmp_path) as client:
        assert "no model" in problem(client.post(INSPECT, content=b"x"), 409)


def test_an_upload_declared_too_large_is_refused_before_it_is_sent(client):
    with start_upload(client, limits.UPLOAD_BYTES + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_an_upload_of_undeclared_size_is_cut_at_the_limit(line, tmp_path, model_dir, monkeypatch):
    monkeypatch.setitem(limits.LARGE_BODIES, INSPECT, 1000)
    with serve(line, tmp_path, model_dir) as client:
        assert "1,000 bytes" in problem(client.post(INSPECT, content=iter([bytes(600)] * 2)), 413)


def test_uploads_take_seats_and_stalled_ones_give_them_up(client, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STALL_S", 2)
    stalled = [start_upload(client, 10) for _ in range(limits.UPLOADS)]
    eventually(lambda: len(list(tmp_path.glob("uploads/*"))) == limits.UPLOADS)
    assert "4 uploads at once" in problem(client.post(INSPECT, content=b"x"), 429)
    for connection in stalled:
        with connection:
            assert connection.recv(12) == b"HTTP/1.1 408"
    assert list(tmp_path.glob("uploads/*")) == []


def test_an_upload_may_not_take_the_last_of_the_disk(client, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DISK_RESERVE_BYTES", shutil.disk_usage(tmp_path).total)
    assert "disk space" in problem(client.post(INSPECT, content=b"x"), 507)


def test_a_child_that_takes_too_long_is_ended(client, monkeypatch):
    monkeypatch.setattr(limits, "INSPECTION_S", 0)
    assert "Not done within" in problem(client.post(INSPECT, content=b"x"), 503)
    assert children() == []


def test_the_child_yields_to_the_line_and_ends_with_the_server(line, tmp_path, model_dir, caplog):
    server = Server(line, configured(tmp_path, model_dir))
    with connect(server) as client, ThreadPoolExecutor() as pool:
        with server:
            reply = pool.submit(client.post, INSPECT, content=b"x")
            (child,) = eventually(children)
            eventually(lambda: os.sched_getscheduler(child.pid) == os.SCHED_IDLE)
            child.suspend()
        assert isinstance(reply.exception(), httpx.TransportError)
    assert not child.is_running()
    assert (list(tmp_path.glob("uploads/*")), caplog.text) == ([], "")


def test_the_child_does_not_outlive_a_daemon_that_is_killed(tmp_path):
    os.mkfifo(body := tmp_path / job.BODY)  # reading it blocks, like a long job
    order = job.Order(task="trial:try_model", arguments={"body": body, "content_type": ""})
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", job.__name__], text=True, **pipes) as child:
        print(order.model_dump_json(), file=child.stdin, flush=True)
        eventually((tmp_path / job.MODEL).exists)
        assert (child.communicate(timeout=60), child.returncode) == (("", ""), 1)
