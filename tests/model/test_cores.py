import os
from pathlib import Path

import numpy as np
import pytest

from beltsort.captures.capture import open_capture
from beltsort.model import cores, session
from beltsort.model.pace import Pace
from beltsort.model.session import Model
from beltsort.pipeline.offline import judge_capture
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from tests.model.graphs import write_model

THREADS = Path("/proc/self/task")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Eight cores, and a service's cgroup. It gives a way to write the quotas."""
    (tmp_path / "own").write_text("1:cpu:/\n0::/system.slice/line.service\n")
    (tmp_path / "system.slice" / "line.service").mkdir(parents=True)
    monkeypatch.setattr(cores, "_OWN_CGROUP", tmp_path / "own")
    monkeypatch.setattr(cores, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    return lambda group, quota: (tmp_path / group / "cpu.max").write_text(f"{quota} 100000\n")


@pytest.mark.parametrize(
    ("quotas", "usable"),
    [
        ({}, 8),
        ({"system.slice/line.service": "max"}, 8),
        ({"system.slice/line.service": 1_600_000}, 8),
        ({"system.slice/line.service": 350_000}, 3),
        ({"system.slice/line.service": "max", "system.slice": 200_000}, 2),
        ({".": 50_000}, 1),
    ],
)
def test_the_usable_cores_are_within_the_affinity_and_every_quota(machine, quotas, usable):
    for group, quota in quotas.items():
        machine(group, quota)
    assert cores.usable_cores() == usable


@pytest.mark.parametrize(("kernel_s", "threads"), [(0.0004, 1), (0.003, 1), (0.007, 3), (0.06, 7)])
def test_only_a_heavy_model_gets_threads_and_a_line_keeps_a_core(
    machine, tmp_path, monkeypatch, kernel_s, threads
):
    monkeypatch.setattr(Pace, "of", lambda _: Pace({1: kernel_s}))
    folder = write_model(tmp_path / "model")
    before = set(THREADS.iterdir())
    model = cores.load_for_a_line(folder, "cpu")
    begun = set(THREADS.iterdir()) - before
    assert (model.threads, len(begun)) == (threads, threads - 1)


@pytest.mark.parametrize(
    ("provider", "kernel_s", "tried"), [("auto", 0.0004, 0), ("auto", 0.003, 1), ("cpu", 0.06, 0)]
)
def test_auto_asks_for_a_gpu_only_for_a_heavy_model(
    tmp_path, monkeypatch, provider, kernel_s, tried
):
    asked = []
    monkeypatch.setattr(Pace, "of", lambda _: Pace({1: kernel_s}))
    monkeypatch.setattr(session, "_has_cuda", lambda: asked.append("?"))
    cores.load_on_cores(write_model(tmp_path), provider, cores=1)
    assert len(asked) == tried


def test_threads_change_neither_the_verdicts_nor_their_order(tmp_path):
    capture = open_capture(write_scene(tmp_path / "belt", Scene(defect_rate=0.5), 330))
    folder = bundled("fx17", "inception-resnet")
    alone, shared = (list(judge_capture(capture, Model(folder, "cpu", n))) for n in (1, 3))
    assert len(np.unique([one.score for one in alone if one.score])) > 10
    assert shared == alone
