"""The set-up's routes on one unboxed simulated line. The tests run in the order of its steps."""

import pytest

from beltsort.api.server import Server
from beltsort.captures.capture import open_capture
from beltsort.config import load_config
from tests.api.served import SeeingLine, connect, problem
from tests.daemon.rig import Served, until, write_config

pytestmark = pytest.mark.live

TRUE_SPEED_MM_S = 150
"""160 lines a second, of 300 mm over 320 samples."""


def unboxed(folder, belt_speed_mm_s):
    source = {"kind": "simulator", "camera": "n17e", "line_rate_hz": 160}
    return write_config(
        folder,
        line={"belt_speed_mm_s": belt_speed_mm_s, "field_of_view_mm": 300},
        source=source | {"references": False, "feed": "empty"},
        actuator={"kind": "simulator"},
        records={"trays_mb": 120},
    )


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    with Served(unboxed(tmp_path_factory.mktemp("unboxed"), 100)) as line:
        line.http.put("/v1/mode", json={"mode": "stop"}).raise_for_status()
        until(lambda: view(line))
        yield line


def view(line):
    return line.http.get("/v1/camera").json()


def stage(line, **changes):
    """Returns once the change is in view."""
    staging = line.http.put("/v1/simulator", json=changes).raise_for_status().json()
    from_line = max(staging["fed_from_line"], until(lambda: view(line))["line"] + 64)
    until(lambda: (view(line) or {"line": 0})["line"] > from_line)


def done(line):
    return {
        step for step, is_done in line.http.get("/v1/checklist").json()["done"].items() if is_done
    }


def recording(line):
    return line.http.get("/v1/recording").json()


def recorded(line):
    until(lambda: recording(line)["state"] != "running", 120)
    return recording(line)


def test_nothing_is_done_or_can_be_recorded_at_first(line):
    assert done(line) == set()
    tray = {"label": "good", "accept": True}
    assert "reference" in problem(line.http.post("/v1/trays", json=tray), 409)
    assert "a tray of each" in problem(line.http.post("/v1/training"), 409)
    assert "not active" in problem(line.http.put("/v1/checklist/report"), 409)
    assert "not observing" in problem(line.http.put("/v1/checklist/observe"), 409)
    assert "set the exposure at it" in problem(
        line.http.put("/v1/camera", json={"exposure_ms": 1}), 409
    )


def test_the_picture_and_the_references_are_ticked_off(line):
    line.http.put("/v1/checklist/focus").raise_for_status()
    line.http.post("/v1/calibration/dark").raise_for_status()
    until(lambda: done(line) == {"focus", "dark"})
    stage(line, tile=True)
    until(lambda: view(line)["picture"]["level"] == pytest.approx(0.8, abs=0.03))
    line.http.post("/v1/calibration/white").raise_for_status()
    until(lambda: done(line) == {"focus", "dark", "white"})


def test_a_cancelled_recording_keeps_nothing_and_ends_its_process(line):
    stage(line, tile=False)
    line.http.post("/v1/trays", json={"label": "good", "accept": True}).raise_for_status()
    (child,) = until(lambda: line.child("api").children())
    assert "under way" in problem(line.http.post("/v1/scale", json={"diameter_mm": 40}), 409)
    assert line.http.delete("/v1/recording").json()["state"] == "cancelled"
    assert not child.is_running()
    assert line.http.get("/v1/trays").json()["items"] == []


def test_a_disc_shows_a_wrong_belt_speed(line):
    stage(line, feed="gauge")
    line.http.post("/v1/scale", json={"diameter_mm": 40}).raise_for_status()
    assert recorded(line)["failure"] is None
    view_mm, speed = line.http.get("/v1/scale").json()["settings"]
    assert (view_mm["key"], view_mm["agrees"]) == ("field_of_view_mm", True)
    assert (speed["key"], speed["configured"], speed["agrees"]) == ("belt_speed_mm_s", 100, False)
    assert speed["measured"] == pytest.approx(TRUE_SPEED_MM_S, rel=0.01)
    assert "scale" not in done(line)


def test_a_tray_stops_at_the_disk_that_is_allowed_and_can_be_deleted(line):
    stage(line, feed="stale")
    new = {"label": "Old  Nuts", "accept": False, "kernels": 5000}
    line.http.post("/v1/trays", json=new).raise_for_status()
    assert recorded(line)["failure"] is None
    (tray,) = line.http.get("/v1/trays").json()["items"]
    assert (tray["label"], "size" in tray["cut_short"]) == ("old nuts", True)
    folder = line.config.parent / "state" / "trays" / "old nuts"
    capture = open_capture(folder / tray["id"])
    assert 110e6 < capture.lines * capture.dark.size * 2 <= 120e6
    assert 0.5 < tray["kernels"] / (0.15 * capture.lines) < 1.3
    assert line.http.get(f"/v1/trays/{tray['id']}/picture.png").content.startswith(b"\x89PNG")
    assert "bad" in done(line)

    assert "trays_mb" in problem(line.http.post("/v1/trays", json=new), 409)
    assert "another name" in problem(line.http.post("/v1/trays", json=new | {"accept": True}), 409)
    problem(line.http.post("/v1/trays", json=new | {"label": "../up"}), 422)
    assert line.http.delete(f"/v1/trays/{tray['id']}").status_code == 204
    assert not folder.exists()
    assert "bad" not in done(line)


def test_only_test_pieces_that_were_hit_sign_for_the_valves(line):
    def mends(passed_under):
        places = zip((10, 150, 290), (2, 32, 61), passed_under, strict=True)
        pieces = [{"across_mm": mm, "valves": [hit], "passed_under": at} for mm, hit, at in places]
        return line.http.post("/v1/valves/alignment", json={"pieces": pieces}).json()["mends"]

    assert mends([None] * 3) == []
    assert "valves" in done(line)
    assert "reversed = true" in mends([61, 31, 2])
    assert "valves" not in done(line)
    assert mends([None] * 3) == []


def test_mending_the_speed_settles_the_scale_and_voids_the_valve_test(line):
    line.stop()
    mended = load_config(unboxed(line.config.parent, TRUE_SPEED_MM_S))
    with Server(SeeingLine(), mended) as server, connect(server) as http:
        checklist = http.get("/v1/checklist").json()["done"]
    assert (checklist["scale"], checklist["valves"]) == (True, False)
