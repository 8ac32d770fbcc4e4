import os
import signal
import subprocess
import sys

import psutil
import pytest

from beltsort.api.access.first_token import load_token
from beltsort.api.access.people import Person, Role
from beltsort.api.server import Server
from beltsort.errors import RefusalError
from beltsort.records.store import Store
from tests.api.served import StillLine, configured, connect, eventually, problem
from tests.training.made_up import write_table


class Desk:
    """A served API, whose training jobs are started as a route would start them."""

    def __init__(self, server, state_dir):
        self.http, self.state_dir = connect(server), state_dir
        self.http.headers["Authorization"] = f"Bearer {load_token(state_dir)}"
        self.store, self._trainings = Store(state_dir), server._app.state.trainings

    def start(self, *arguments):
        who = Person("ana", Role.QUALITY, self.store)
        return self._trainings.start(who, "setup", lambda scratch: arguments)

    def start_endless(self):
        """The child of a job that waits for its data for ever."""
        os.mkfifo(pipe := self.state_dir / "table.csv")
        before = set(psutil.Process().children())
        self.start(pipe, "--accept", "good")
        (child,) = eventually(lambda: set(psutil.Process().children()) - before)
        return child

    def ended(self):
        eventually(lambda: self.http.get("/v1/training").json()["state"] != "running")
        return self.http.get("/v1/training").json()


@pytest.fixture
def desk(tmp_path):
    with Server(StillLine(), configured(tmp_path)) as server:
        desk = Desk(server, tmp_path)
        yield desk
        desk.http.close()
    desk.store.close()  # after the server has ended any job that writes to it


def test_a_trained_model_is_shelved_with_its_report_but_not_run(desk, tmp_path):
    assert desk.http.get("/v1/training").json() is None
    table = write_table(tmp_path / "table.csv", good=30, bad=10)
    desk.start(table, "--accept", "good", "--method", "lda")
    job = desk.ended()
    assert (job["state"], job["failure"]) == ("done", None)
    assert (job["stage"], job["done"], job["total"]) == ("Scoring on held-out data", 5, 5)
    assert job["summary"]
    (model,) = desk.http.get("/v1/models").json()["items"]
    assert (model["id"], model["active"], model["has_report"]) == (job["model"], False, True)
    report = desk.http.get(f"/v1/models/{job['model']}/report.html")
    assert "<img" in report.text
    assert "default-src 'none'" in report.headers["Content-Security-Policy"]
    assert not (tmp_path / ".training").exists()


def test_a_job_without_the_extra_says_what_to_install(desk, tmp_path, monkeypatch):
    (tmp_path / "onnx.py").write_text("raise ModuleNotFoundError('no onnx')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    desk.start(tmp_path, "--accept", "good")
    job = desk.ended()
    assert job["state"] == "failed"
    assert job["failure"].endswith("pip install '.[train]'")
    assert desk.http.get("/v1/models").json()["items"] == []


def test_a_job_takes_only_idle_time_runs_alone_and_ends_when_cancelled(desk):
    child = desk.start_endless()
    eventually(lambda: os.sched_getscheduler(child.pid) == os.SCHED_IDLE)
    with pytest.raises(RefusalError, match="being trained"):
        desk.start()
    problem(desk.http.delete("/v1/training", headers={"Authorization": ""}), 401)
    assert desk.http.delete("/v1/training").json()["state"] == "cancelled"
    assert not child.is_running()
    assert desk.start().id == 2


def test_a_job_that_is_killed_says_so(desk):
    desk.start_endless().send_signal(signal.SIGKILL)
    assert "memory" in desk.ended()["failure"]


def test_a_job_ends_with_the_server(tmp_path):
    with Server(StillLine(), configured(tmp_path)) as server:
        desk = Desk(server, tmp_path)
        child = desk.start_endless()
        desk.http.close()
    desk.store.close()
    assert not child.is_running()


def test_the_child_ends_when_its_parent_dies(tmp_path):
    os.mkfifo(pipe := tmp_path / "table.csv")
    train = ["train", pipe, "--accept", "good", "--out", tmp_path / "model"]
    command = [sys.executable, "-m", "beltsort.api.work.child", "beltsort", *train]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        child.stdin.close()
        assert child.wait(60) == 1
