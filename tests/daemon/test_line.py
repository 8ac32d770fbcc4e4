"""The whole line, as its users run it."""

import json
import re
import signal
import socket

import pytest

from beltsort.records.reader import Reader
from beltsort_models import bundled
from tests.daemon.rig import Grabber, Served, run, until, write_config
from tests.model.graphs import write_model
from tests.pipeline.scenes import KERNEL, Painting

pytestmark = pytest.mark.live

OWN_TO_THE_LINE = ("id", "time", "lot", "stream", "latency_ms", "ejection")
SLOW_BELT = {"belt_speed_mm_s": 100, "field_of_view_mm": 300}
CROWDED_N17E = {
    "kind": "simulator",
    "camera": "n17e",
    "line_rate_hz": 107,
    "defect_rate": 0.5,
    "load": 300,
}


def painted():
    scene = Painting(lines=300)
    for line in (90, 150, 210):
        scene.oval(line, 20)
        scene.oval(line + 20, 60, spectrum=KERNEL[::-1])
    return scene


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    folder = tmp_path_factory.mktemp("line")
    with Served(write_config(folder, model={"path": write_model(folder / "model")})) as served:
        yield served


def verdicts_of(line, grabber, count):
    def its():
        found = [v for v in line.everything("/v1/verdicts") if v["stream"] == grabber.stream]
        return len(found) >= count and found

    return [(v["first_line"], v["decision"], v["reason"]) for v in until(its)]


@pytest.mark.parametrize("block", [1, 100])
def test_an_outside_sender_gets_a_verdict_for_each_kernel(line, block):
    scene = painted()
    with Grabber(line.endpoint, scene, line_rate_hz=400) as grabber:
        grabber.lines(scene.raw(), block=block)
        grabber.send("end", lines=300)
    expected = [
        (n + d, how, "model") for n in (78, 138, 198) for d, how in [(0, "accept"), (20, "reject")]
    ]
    assert verdicts_of(line, grabber, 6) == expected


def test_bad_messages_and_lost_lines_are_counted_and_sorting_goes_on(line):
    scene, before = painted(), line.metrics()
    raw = scene.raw()
    with Grabber(line.endpoint, scene, line_rate_hz=400) as grabber:
        grabber.lines(raw[:150])
        grabber.socket.send_multipart([b"{not json", b""])
        grabber.send("white", scene.white[:, :50], lines=1)
        grabber.lines(raw[153:], 153)
        grabber.send("end", lines=310)
    assert verdicts_of(line, grabber, 7)[2:5] == [
        (138, "reject", "incomplete"),
        (153, "reject", "incomplete"),
        (158, "reject", "model"),
    ]
    totals = [f"beltsort_{name}_total" for name in ("lines", "lines_lost", "bad_messages")]
    until(lambda: [line.metrics()[name] - before[name] for name in totals] == [297, 13, 2])
    assert "`white` came with 1600 bytes" in line.status()["inspector"]["last_bad_message"]
    unseen = [e for e in line.everything("/v1/events") if e["kind"] == "unseen"]
    assert (grabber.stream, 150, 152) in [
        (e["stream"], e["first_line"], e["last_line"]) for e in unseen
    ]


def test_a_camera_that_lacks_the_models_bands_is_refused(line):
    scene = painted()
    with Grabber(line.endpoint, scene, wavelengths_nm=list(range(500, 516))) as grabber:
        until(lambda: "do not cover" in str(line.status()["reasons"]))
        assert line.http.get("/readyz").status_code == 503
        grabber.send("end", lines=0)


def test_a_simulated_model_does_not_judge_a_real_stream(tmp_path):
    config = write_config(tmp_path, model={"path": write_model(tmp_path / "model", simulated=True)})
    scene = painted()
    with Served(config) as line, Grabber(line.endpoint, scene, line_rate_hz=1000) as grabber:
        grabber.lines(scene.raw())
        until(lambda: line.metrics()["beltsort_lines_lost_total"] == 300)
        assert "only simulated kernels" in str(line.status()["reasons"])
        assert line.everything("/v1/verdicts") == []


def test_a_real_scan_gives_the_same_verdicts_from_file_and_in_replay(samples, tmp_path):
    heading, *rows = (samples / "coffee" / "groups.csv").read_text().splitlines()
    chosen = [f"{samples}/coffee/{row}" for row in rows if re.search(",(good|light roast),", row)]
    (tmp_path / "boxes.csv").write_text("\n".join([heading, *chosen]))
    model = tmp_path / "model"
    run("train", tmp_path / "boxes.csv", "--accept", "green", "--out", model, check=True)
    inspected = run(
        "inspect", samples / "coffee", "--model", model, "--format", "jsonl", check=True
    )
    from_file = [json.loads(row) for row in inspected.stdout.splitlines()]
    source = {"kind": "replay", "path": samples / "coffee"}
    with Served(write_config(tmp_path, source=source, model={"path": model})) as line:
        until(lambda: line.status()["recorder"]["stored"] >= len(from_file))
        replayed = line.everything("/v1/verdicts")
    blank = dict.fromkeys(OWN_TO_THE_LINE)
    assert len(from_file) > 30
    assert [verdict | blank for verdict in replayed] == [verdict | blank for verdict in from_file]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_finishes_what_is_on_the_belt(tmp_path, how):
    config = write_config(
        tmp_path,
        line=SLOW_BELT,
        source=CROWDED_N17E,
        model={"path": bundled("n17e")},
        actuator={"kind": "simulator", "distance_mm": 200},
    )
    with Served(config) as line:
        until(lambda: line.status()["ready"] and line.status()["ejector"]["scheduled"] > 3)
        shown = line.everything("/v1/verdicts")
        assert line.stop(how) == 0
    with Reader(tmp_path / "state") as reader:
        stored = reader.verdicts(limit=10_000)
    in_flight = {verdict["id"] for verdict in shown if verdict["ejection"] == "scheduled"}
    assert in_flight
    assert {verdict.ejection for verdict in stored if verdict.id in in_flight} == {"fired"}
    assert not any(verdict.ejection == "scheduled" for verdict in stored)
    assert "Traceback" not in line.log.read_text()


def test_acquire_feeds_a_daemon_that_runs_apart(tmp_path):
    config = write_config(tmp_path, model={"path": bundled("n17e")})
    source = {"kind": "simulator", "camera": "n17e", "line_rate_hz": 300, "lines": 300}
    with Served(config) as line:
        (tmp_path / "camera").mkdir()
        worker = write_config(tmp_path / "camera", source=source | {"endpoint": line.endpoint})
        run("acquire", "--config", worker, check=True)
        counts = ("beltsort_lines_total", "beltsort_lines_lost_total")
        until(lambda: sum(map(line.metrics().get, counts)) == 300)
        assert until(lambda: line.everything("/v1/verdicts"))


def test_what_cannot_start_exits_2_with_the_cause(line, tmp_path):
    damaged = write_model(tmp_path / "model")
    (damaged / "model.onnx").write_bytes(b"junk")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for sections, cause in [
            ({"model": {"path": damaged}}, "model.onnx"),
            ({"api": {"port": taken.getsockname()[1]}}, "cannot listen"),
            ({"line": {"colour": "red"}}, "line.colour"),
            ({"line": {"state_dir": line.config.parent / "state"}}, "another daemon"),
        ]:
            result = run("serve", "--config", write_config(tmp_path, **sections), timeout=120)
            assert result.returncode == 2
            assert cause in result.stderr
            assert "Traceback" not in result.stderr


def test_the_demo_sorts_from_any_folder(tmp_path):
    result = run("demo", "--port", 0, "--seconds", 3, cwd=tmp_path, check=True)
    assert re.match(r"Simulated: [\d,]+ lines, [1-9][\d,]* accepted", result.stdout)
    assert re.search(r"http://127.0.0.1:\d+/#token=[\w-]{16,}\n", result.stderr)
    assert list(tmp_path.iterdir()) == []
