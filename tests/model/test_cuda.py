"""On a real GPU. Each command is a new process, in which PyTorch has loaded no library for it."""

import json

import pytest

from beltsort.model import session
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from tests.daemon.rig import run

pytestmark = pytest.mark.skipif(not session._has_cuda(), reason="this machine has no GPU")


@pytest.mark.parametrize("method", ["auto", "inception-resnet"])
def test_a_gpu_gives_the_verdicts_of_the_cpu_in_their_order(tmp_path, method):
    capture = write_scene(tmp_path / "belt", Scene(defect_rate=0.5), 1000)
    verdicts = {}
    for provider in ("cpu", "cuda"):
        options = "--model", bundled("fx17", method), "--provider", provider, "--format", "jsonl"
        done = run("inspect", capture, *options, check=True)
        assert f"runs on {provider}" in done.stderr
        verdicts[provider] = [json.loads(line) for line in done.stdout.splitlines()]
    assert {verdict["decision"] for verdict in verdicts["cpu"]} == {"accept", "reject"}
    for on_cpu, on_gpu in zip(*verdicts.values(), strict=True):
        for name in ("score", "novelty"):
            assert (on_gpu.pop(name) or 0) == pytest.approx(on_cpu.pop(name) or 0, 0.01, 0.001)
        assert on_gpu | {"time": None} == on_cpu | {"time": None}
