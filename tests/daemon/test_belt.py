"""The live belt's route and the simulator's controls, on a running line."""

import json
from base64 import b64decode
from contextlib import ExitStack, contextmanager

import cv2
import numpy as np
import pytest

from beltsort.api.limits import BELT_CLIENTS
from beltsort.simulator.belt import Belt
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from tests.api.served import problem
from tests.daemon.rig import Served, until, write_config

pytestmark = pytest.mark.live
SCENE = {"camera": "n17e", "load": 100, "touching_rate": 0, "defect_rate": 0.3}


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    config = write_config(
        tmp_path_factory.mktemp("belt"),
        line={"belt_speed_mm_s": 150, "field_of_view_mm": 300},
        source={"kind": "simulator", "line_rate_hz": 160, **SCENE},
        model={"path": bundled("n17e")},
        actuator={"kind": "simulator"},
    )
    with Served(config) as served:
        until(lambda: served.status()["ready"])
        yield served
    assert "Traceback" not in served.log.read_text()


@contextmanager
def watching(line):
    with line.http.stream("GET", "/v1/belt") as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        yield (json.loads(row[5:]) for row in reply.iter_lines() if row.startswith("data:"))


def stage(line, **changes):
    return line.http.put("/v1/simulator", json=changes).raise_for_status().json()


def painted(pictures):
    """The belt from line 0, (lines, samples, BGR). The N17E's is not thinned."""
    belt = np.zeros((pictures[-1]["first_line"] + pictures[-1]["lines"], 320, 3), np.uint8)
    for picture in pictures:
        jpeg = np.frombuffer(b64decode(picture["jpeg"]), np.uint8)
        belt[picture["first_line"] :][: picture["lines"]] = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    return belt


def test_outlines_and_pictures_lie_where_the_kernels_do_with_the_stored_verdicts(line):
    pictures, kernels = [], []
    with watching(line) as events:
        while len(kernels) < 12:
            event = next(events)
            pictures += event["pictures"]
            kernels += [
                kernel
                for kernel in event["kernels"]
                if pictures and kernel["centroid_line"] > pictures[0]["first_line"] + 30
                if kernel["reason"] == "model"
            ]
    assert (event["samples"], event["calibrated"]) == (320, True)
    assert event["sample_mm"] == event["line_mm"] == 300 / 320
    belt, truths = painted(pictures), Belt(Scene(**SCENE))

    def stored():
        verdicts = line.everything("/v1/verdicts")
        return {(each["centroid_line"], each["centroid_sample"]): each for each in verdicts}

    until(lambda: (kernels[-1]["centroid_line"], kernels[-1]["centroid_sample"]) in stored())
    verdicts = stored()
    for kernel in kernels:
        verdict = verdicts[kernel["centroid_line"], kernel["centroid_sample"]]
        assert (kernel["decision"], kernel["label"]) == (verdict["decision"], verdict["label"])
        at_line, at_sample = round(kernel["centroid_line"]), round(kernel["centroid_sample"])
        truth = min(
            truths.objects(at_line, at_line), key=lambda t: abs(t.centroid_sample - at_sample)
        )
        outline = np.array(kernel["outline"])
        assert outline.min(axis=0) == pytest.approx((truth.first_line, truth.first_sample), abs=2)
        assert outline.max(axis=0) == pytest.approx((truth.last_line, truth.last_sample), abs=2)
        assert belt[at_line, at_sample, 0] > 2 * np.median(belt[at_line, :, 0])


def test_valves_count_the_pulses_in_their_own_lanes(line):
    until(lambda: line.status()["ejector"]["fired"] > 3)
    ejector = line.status()["ejector"]
    assert ejector["valves_across"] == [0, 1]
    until(lambda: line.status()["recorder"]["stored"] > ejector["fired"])
    aimed = np.zeros(64, int)
    for verdict in line.everything("/v1/verdicts"):
        if verdict["decision"] == "reject":
            aimed[verdict["first_sample"] // 5 : verdict["last_sample"] // 5 + 1] += 1
    assert (ejector["valve_pulses"] <= aimed).all()
    assert sum(ejector["valve_pulses"]) >= ejector["fired"]


def test_only_so_many_may_watch_and_those_who_read_nothing_hold_up_nobody(line):
    with ExitStack() as stack:
        events = [stack.enter_context(watching(line)) for _ in range(BELT_CLIENTS)][-1]
        assert "watchers of the belt" in problem(line.http.get("/v1/belt"), 429)
        assert next(event for event in events if event["pictures"])

    def seat_is_free():
        with line.http.stream("GET", "/v1/belt") as reply:
            return reply.status_code == 200

    until(seat_is_free)


def test_dropped_lines_have_no_picture_and_show_as_unseen(line):
    with watching(line) as events:
        shown = list(next(event for event in events if event["pictures"])["pictures"])
        stage(line, drop=0.2)
        dropped = None
        while not dropped:
            event = next(events)
            shown += event["pictures"]
            dropped = next((each for each in event["unseen"] if each["lines"] >= 28), None)
    stage(line, drop=0)
    middle = dropped["first_line"] + dropped["lines"] // 2
    assert not any(0 <= middle - each["first_line"] < each["lines"] for each in shown)


def test_the_true_score_follows_a_change_of_feed(line):
    first_line = stage(line, feed="foreign")["fed_from_line"]
    at_nozzles = first_line + 160 + 50
    until(lambda: line.status()["inspector"]["lines_inspected"] > at_nozzles)
    before = line.status()["acquisition"]["score"]
    until(lambda: line.status()["acquisition"]["score"]["bad_ejected"] > before["bad_ejected"] + 8)
    assert line.status()["acquisition"]["score"]["good"] == before["good"]
    assert line.http.get("/v1/simulator").json()["feed"] == "foreign"


@pytest.mark.parametrize("change", [{"feed": "peas"}, {"drop": 2}, {"fed_from_line": 5}])
def test_a_control_that_does_not_exist_is_refused(line, change):
    assert next(iter(change)) in problem(line.http.put("/v1/simulator", json=change), 422)
