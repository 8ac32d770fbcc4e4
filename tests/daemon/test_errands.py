"""`calibrate`, `record` and `check` on a running line."""

import subprocess
import threading

import numpy as np
import pytest

from beltsort.captures.capture import open_capture
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.offline import find_kernels
from beltsort_models import bundled
from tests.daemon.rig import BELTSORT, Grabber, Served, run, until, write_config
from tests.pipeline.scenes import Painting

pytestmark = pytest.mark.live


def test_a_line_without_references_is_calibrated_goes_blind_and_recovers(tmp_path):
    config = write_config(
        tmp_path,
        line={"belt_speed_mm_s": 94, "field_of_view_mm": 300},
        source={"kind": "simulator", "camera": "n17e", "line_rate_hz": 100, "references": False},
        model={"path": bundled("n17e")},
    )
    with Served(config) as line:

        def stage(**changes):
            assert changes.items() <= line.http.put("/v1/simulator", json=changes).json().items()

        def waits_for(words):
            until(lambda: words in " ".join(line.status()["reasons"]))

        waits_for("no dark or white")
        assert "needs its references" in run("record", tmp_path / "scan", "--config", config).stderr
        assert "white  none" in run("calibrate", "dark", "--config", config).stdout
        until(lambda: not line.http.get("/v1/simulator").json()["shutter_closed"])
        refused = run("calibrate", "white", "--config", config)
        assert (refused.returncode, "white reference was not taken" in refused.stderr) == (2, True)

        stage(tile=True)
        line.http.post("/v1/calibration/dark").raise_for_status()
        # At once, while the shutter is still closed.
        taken = line.http.post("/v1/calibration/white").raise_for_status().json()
        assert [each["exposure_ms"] for each in taken["items"]] == [20, 20]
        waits_for("tile")
        stage(lamp=1.6)
        refusal = line.http.post("/v1/calibration/white")
        assert (refusal.status_code, "saturated" in refusal.json()["detail"]) == (409, True)
        assert line.http.get("/v1/calibration").json() == taken
        assert not line.everything("/v1/verdicts")

        stage(lamp=1, tile=False)
        until(lambda: line.status()["ready"])
        stage(shutter_closed=True)
        waits_for("no light")
        until(lambda: "blind" in [alarm["code"] for alarm in line.status()["alarms"]])
        stage(shutter_closed=False)
        until(lambda: line.status()["ready"])

        assert {v["calibration"] for v in line.everything("/v1/verdicts")} == {taken["id"]}
        events = line.everything("/v1/events")
        assert [e["detail"] for e in events if e["kind"] == "reference"] == [
            "dark",
            "dark",
            "white",
        ]
        checked = run("check", "--config", config)
        assert (checked.returncode, "n17e, 320 samples" in checked.stdout) == (0, True)
    stopped = run("calibrate", "--config", config)
    assert (stopped.returncode, "beltsort serve" in stopped.stderr) == (2, True)


@pytest.fixture(scope="module")
def modelless(tmp_path_factory):
    with Served(write_config(tmp_path_factory.mktemp("line"))) as line:
        yield line


def test_a_recording_has_the_streams_pixels_and_marks_its_gaps(modelless, tmp_path):
    """Every 100 lines a kernel passes, and every 200 some lines go missing inside one."""
    scene = Painting(lines=200)
    for line in (50, 150):
        scene.oval(line, 40)
    raw, done = scene.raw(), threading.Event()

    def send(grabber):
        first = 0
        while not done.is_set():
            grabber.lines(raw[:148], first)
            grabber.lines(raw[152:], first + 152)
            first += 200
        grabber.send("end", lines=first)

    command = [*BELTSORT, "record", tmp_path, "--lines", "588", "--config", modelless.config]
    with Grabber(modelless.endpoint, scene, line_rate_hz=400) as grabber:
        sender = threading.Thread(target=send, args=[grabber])
        sender.start()
        try:
            calibration = until(lambda: modelless.status()["calibration"])
            lit = modelless.http.post("/v1/calibration/dark")
            recorded = subprocess.run(command, capture_output=True, text=True)
            again = subprocess.run(command, capture_output=True, text=True)
        finally:
            done.set()
            sender.join()
    assert lit.status_code == 409
    assert "588 lines" in recorded.stdout
    assert "lines were lost" in recorded.stderr
    assert "holds a capture already" in again.stderr

    capture = open_capture(tmp_path)
    lines = np.concatenate(list(capture.blocks(100)))
    measured = lines[np.isfinite(lines).all(axis=(1, 2))].astype(np.uint16)
    assert len(measured) == 588
    assert {line.tobytes() for line in measured} == {
        line.tobytes() for line in raw[np.r_[:148, 152:200]]
    }
    assert (Calibration.of(capture).id, capture.pixel_mm) == (calibration, (0.25, 1))
    whole = [kernel.place for kernel in find_kernels(capture) if not kernel.flaw]
    assert {place.last_line - place.first_line for place in whole} == {24}


def test_only_the_simulator_can_be_staged(modelless):
    assert modelless.http.put("/v1/simulator", json={"tile": True}).status_code == 409
