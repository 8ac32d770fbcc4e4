"""The mode and the valve tests, by their commands, on a new line with real valves."""

import select
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.daemon.rig import BELTSORT, Grabber, Served, run, until, write_config
from tests.ejection.plc import Plc
from tests.model.graphs import write_model
from tests.pipeline.scenes import Painting

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def plc():
    with Plc(valves=12) as running:
        yield running


@pytest.fixture(scope="module")
def line(tmp_path_factory, plc):
    folder = tmp_path_factory.mktemp("line")
    actuator = plc.settings | {"distance_mm": 100, "max_reply_ms": 400, "timeout_ms": 500}
    config = write_config(folder, model={"path": write_model(folder / "model")}, actuator=actuator)
    with Served(config) as served:
        yield served


def opened(plc, since):
    """Each set of open valves, in the order in which they first came."""
    return [sorted(v) for v in dict.fromkeys(coils.valves for coils in plc.written[since:]) if v]


def test_a_new_line_is_stopped_and_its_valves_are_tested_only_outside_sort(line, plc):
    def command(*arguments):
        return run(*arguments, "--config", line.config)

    assert line.status()["mode"] == "stop"
    assert command("mode", "sort").stdout.startswith("sort, not ready: no camera")
    refused = command("valves")
    assert (refused.returncode, "not tested while sorting" in refused.stderr) == (2, True)
    line.http.put("/v1/mode", json={"mode": "observe"})
    assert command("valves", 7, 0, 11, "--pulse-ms", 200).stdout.split()[1::2] == ["7", "0", "11"]
    until(lambda: not plc.written[-1].valves)
    assert opened(plc, 0) == [[7], [0], [11]]
    assert not any(coils.ready for coils in plc.written)


@pytest.mark.parametrize(
    ("test", "status"),
    [
        ({"valves": [12]}, 409),
        ({"valves": [-1]}, 422),
        ({"pulse_ms": 5000}, 422),
        ({"pulse_ms": 300}, 422),
    ],
)
def test_a_wrong_valve_test_is_refused(line, test, status):
    assert line.http.post("/v1/valves/test", json=test).status_code == status


def test_a_valve_test_needs_the_token_and_can_be_ended(line, plc):
    since = len(plc.written)
    assert line.http.post("/v1/valves/test", headers={"Authorization": ""}).status_code == 401
    assert line.http.post("/v1/valves/test", json={"pulse_ms": 1000, "every_ms": 5000}).is_success
    until(lambda: plc.written[-1].valves)
    with ThreadPoolExecutor() as pool:
        aiming = pool.submit(line.http.post, "/v1/valves/aim")
        until(lambda: line.http.delete("/v1/valves/test") and aiming.done())
    assert "it was ended" in aiming.result().json()["detail"]
    until(lambda: not plc.written[-1].valves)
    assert opened(plc, since) == [[0]]


def pass_piece(line, sample):
    scene = Painting(lines=140)
    scene.oval(110, sample)
    with Grabber(line.endpoint, scene, line_rate_hz=400) as grabber:
        grabber.lines(scene.raw())
        grabber.send("end", lines=140)


def test_the_guided_test_fires_at_each_piece_and_finds_a_manifold_that_is_reversed(line, plc):
    command, since = [*BELTSORT, "commission", "--config", line.config], len(plc.written)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as guide:
        try:
            for turn, (sample, answers) in enumerate(
                [(12, "n\n10\n"), (48, "y\n"), (84, "n\n1\n")]
            ):
                assert any(b"Lay one piece" in row for row in guide.stderr)
                while not select.select([guide.stderr], [], [], 0.3)[0]:
                    pass_piece(line, sample)
                until(lambda turn=turn: len(opened(plc, since)) > turn)
                guide.stdin.write(answers.encode())
            advice, _ = guide.communicate(timeout=30)
        finally:
            guide.kill()
    assert opened(plc, since) == [[0, 1, 2], [5, 6, 7], [9, 10, 11]]
    assert (guide.returncode, advice.splitlines()[-1]) == (1, b"reversed = true")
