"""Many captures and `compare`: here, on local processes, and on a Dask cluster on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from joblib import Parallel, delayed
from typer.testing import CliRunner

from beltsort.captures.writer import write_capture
from beltsort.cli import app, captures, cluster, workers
from beltsort.errors import BeltsortError, WorkerError
from beltsort.verdict import FIELDS
from tests.daemon.rig import until
from tests.model.graphs import write_model
from tests.pipeline.scenes import KERNEL, WAVELENGTHS_NM, Painting
from tests.training import made_up

KERNELS = {"a": 3, "b": 1, "c": 2}
QUIET = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def beltsort(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exception is None or isinstance(result.exception, BeltsortError)
    return result


def rows_of(*arguments):
    printed = beltsort("inspect", *arguments, "--format", "jsonl").stdout
    return [json.loads(row) | {"time": None} for row in printed.splitlines()]


def write_tray(folder, kernels, black_lines=0):
    scene = Painting(samples=160)
    for number in range(kernels):
        scene.oval(80 + 20 * number, 30 + 45 * number, spectrum=KERNEL[:: (-1) ** number])
    raw = scene.raw()
    raw[len(raw) - black_lines :] = scene.dark
    references = {name: getattr(scene, name)[None].astype(np.uint16) for name in ("dark", "white")}
    camera = {"wavelengths_nm": WAVELENGTHS_NM, "camera": "painted", "simulated": False}
    return write_capture(folder, [raw], **references, **camera, line_rate_hz=100, exposure_ms=1)


@pytest.fixture(scope="module")
def trays(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trays")
    for name, kernels in KERNELS.items():
        write_tray(folder / name, kernels)
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def one_by_one(trays, model):
    return [
        row | {"capture": str(trays / name / "capture" / f"{name}.hdr")}
        for name in KERNELS
        for row in rows_of(trays / name, "--model", model)
    ]


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """A real one, with two workers, each in a process of its own."""
    folder, started = tmp_path_factory.mktemp("dask"), []
    file = folder / "scheduler.json"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *QUIET, "--scheduler-file", file]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        address = json.loads(until(lambda: file.exists() and file.read_text(), 120))["address"]
        with cluster.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
        yield address
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_S", 60)


def test_a_folder_gives_each_captures_own_rows_in_order(trays, model, one_by_one, monkeypatch):
    monkeypatch.setattr(captures, "_ROUND", 1)
    assert [row["id"] for row in one_by_one] == [1, 2, 3, 1, 1, 2]
    assert [row["decision"] for row in one_by_one[:3]] == ["accept", "reject", "accept"]
    assert rows_of(trays, "--model", model, "--jobs", 2) == one_by_one


def test_only_many_captures_add_a_column_and_it_follows_the_inputs_order(trays, model):
    def printed(*inputs):
        result = beltsort("inspect", *inputs, "--model", model, "--jobs", 1, "--format", "csv")
        return [row.split(",") for row in result.stdout.splitlines()]

    assert printed(trays / "b")[0] == [*FIELDS]
    heading, *rows = printed(trays / "c", trays / "b")
    assert heading == [*FIELDS, "capture"]
    assert [row[-1][-5:] for row in rows] == ["c.hdr", "c.hdr", "b.hdr"]


def test_bad_captures_are_named_and_lose_no_other(trays, tmp_path):
    shutil.copytree(trays / "a", tmp_path / "a")
    (tmp_path / "a" / "capture" / "a.raw").unlink()
    (tmp_path / "table.csv").touch()
    inputs = tmp_path / "a", trays / "b", tmp_path / "nothing", tmp_path / "table.csv", trays / "c"
    result = beltsort("inspect", *inputs, "--jobs", 1)
    assert len(result.stdout.splitlines()) == 1 + KERNELS["b"] + KERNELS["c"]
    first, second, third = result.stderr.splitlines()
    assert ("a.raw, is missing" in first, "nothing" in second, "a table" in third) == (True,) * 3
    assert str(result.exception) == "3 of 5 captures could not be inspected"


def test_a_cluster_inspects_as_this_machine_does(trays, model, one_by_one, scheduler, monkeypatch):
    monkeypatch.setattr(captures, "_ROUND", 1)
    assert rows_of(trays, "--model", model, "--scheduler", scheduler) == one_by_one


def test_workers_find_relative_paths_and_their_warnings_come_back(scheduler, tmp_path, monkeypatch):
    write_tray(tmp_path / "dim", 1, black_lines=5)
    monkeypatch.chdir(tmp_path)
    result = beltsort("inspect", "dim", "--scheduler", scheduler)
    assert result.stdout == beltsort("inspect", "dim").stdout
    assert "lines are black" in result.stderr


def test_a_cluster_compares_as_this_machine_does(scheduler, tmp_path):
    table = made_up.write_table(tmp_path / "lab.csv", good=20, bad=20)
    command = "compare", table, "--methods", "lda,tree", "--minority", "2,all", "--splits", 3
    command += "--shuffle-labels", "--format", "csv"  # Scores that differ from split to split.
    here = beltsort(*command, "--jobs", 1).stdout
    assert len(set(here.splitlines())) == 7
    assert beltsort(*command, "--scheduler", scheduler).stdout == here


def test_the_work_is_done_by_the_workers_and_a_lost_task_is_an_error(scheduler):
    class Unreadable:
        def __reduce__(self):
            return int, ("cannot be unpickled",)

    with workers.connect(scheduler, None) as found, workers.spread(found, None):
        assert os.getpid() not in Parallel()(delayed(os.getpid)() for _ in range(4))
        with pytest.raises(WorkerError, match="gave up on a task"):
            Parallel(timeout=60)([delayed(id)(Unreadable())])


def test_a_path_that_workers_cannot_see_is_named_before_any_work(trays, scheduler, monkeypatch):
    monkeypatch.chdir(trays)
    only_here = "/proc/self/cwd/b"
    result = beltsort("inspect", trays / "a", only_here, "--scheduler", scheduler)
    assert result.stdout == ""
    assert f"{only_here}/capture/b.hdr: the Dask worker tcp://127.0.0.1" in str(result.exception)


def test_a_scheduler_that_is_not_there_is_named(trays, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_S", 0.2)
    with socket.socket() as unanswering:
        unanswering.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswering.getsockname()[1]}"
        result = beltsort("compare", trays, "--scheduler", address)
    assert f"{address}: no Dask scheduler answers" in str(result.exception)


def test_a_missing_extra_is_named(trays, monkeypatch):
    monkeypatch.delitem(sys.modules, "beltsort.cli.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = beltsort("inspect", trays, "--scheduler", "tcp://127.0.0.1:0")
    assert "pip install '.[dask]'" in str(result.exception)


def test_a_picture_is_of_one_capture(trays, tmp_path):
    result = beltsort("inspect", trays, "--overlay", tmp_path / "all.png")
    assert "for one capture" in str(result.exception)


@pytest.mark.parametrize(
    ("options", "cause"),
    [([""], "tcp://HOST:PORT"), (["127.0.0.1"], "tcp://HOST:PORT"), (["", "--jobs", 2], "--jobs")],
)
def test_bad_options_for_a_cluster_are_named(trays, options, cause):
    assert cause in str(beltsort("inspect", trays, "--scheduler", *options).exception)
