"""Two products through a changeover, lost lines and crashes, as a quality manager would run it."""

import io
import json
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.capture import write_trays
from beltsort.simulator.scene import Scene
from beltsort.simulator.score import score
from beltsort.verdict import Place
from beltsort_models import bundled
from tests.daemon.rig import Grabber, Served, run, until, write_config
from tests.model.graphs import write_model

pytestmark = pytest.mark.live

RATE_HZ, SPEED_MM_S = 200, 187.5
LINES = 800
"""Of each product, which begins and ends with bare belt."""
LOST = range(500, 530)
VALVES = """
class Actuator:
    def write(self, valves, ready, heartbeat): ...
    def close(self): ...
"""


def camera_of(product):
    return SimulatedCamera(Scene(camera="n17e", product=product, count=70, defect_rate=0.25))


def grabber_of(line, camera):
    dark, white = (take(32).mean(axis=0).round() for take in (camera.dark, camera.white))
    profile = camera.profile
    hello = {key: getattr(profile, key) for key in ("wavelengths_nm", "full_scale", "exposure_ms")}
    references = SimpleNamespace(dark=dark, white=white)
    return Grabber(line.endpoint, references, RATE_HZ, simulated=True, **hello)


def counters(line):
    """What the metrics say, once everything has come to rest."""

    def at_rest():
        status = line.status()
        seen, ended = status["inspector"], "the camera's stream has ended" in status["reasons"]
        kernels = seen["accepted"] + sum(seen["rejected"].values())
        return (
            ended and not status["ejector"]["scheduled"] and status["recorder"]["stored"] == kernels
        )

    until(at_rest)
    return Counter(line.metrics())


@pytest.fixture(scope="module")
def shift(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lots")
    trays = {"good": 100, "patch": 20, "stale": 20}
    write_trays(folder / "trays", Scene(camera="n17e", product="herbs", seed=1), trays)
    training = (folder / "trays", "--accept", "good", "--out", folder / "herbs", "--no-report")
    run("train", *training, "--method", "patch-lda", check=True)
    (folder / "valves.py").write_text(VALVES)
    config = write_config(
        folder,
        line={"belt_speed_mm_s": SPEED_MM_S, "field_of_view_mm": 300},
        model={"path": bundled("n17e")},
        actuator={"kind": "python", "path": "valves.py", "valves": 32, "distance_mm": 300},
        records={"evidence_accepted": 0.2},
    )
    cameras = {"A": camera_of("almonds"), "B": camera_of("herbs")}
    raw = np.concatenate([camera.lines(0, LINES) for camera in cameras.values()])

    def command(*words, token=""):
        environment = os.environ | {"BELTSORT_TOKEN": token}
        return run(*words, "--config", config, env=environment, check=True).stdout.strip()

    with Served(config) as line:
        almonds, herbs = (
            line.status()["model"]["id"],
            command("model", "upload", folder / "herbs"),
        )
        line.http.put("/v1/products/almonds", json={"model": almonds}).raise_for_status()
        command("product", "set", "herbs", "--model", herbs, "--threshold", 0.4, "--margin-ms", 5)
        ola = command("token", "add", "Ola")
        command("lot", "open", "A", "--product", "almonds", token=ola)
        line.http.put("/v1/mode", json={"mode": "sort"})
        with grabber_of(line, cameras["A"]) as grabber, ThreadPoolExecutor() as pool:
            grabber.lines(raw[: LOST.start])
            grabber.lines(raw[LOST.stop : LINES], LOST.stop)
            # Bare belt runs on until the lot is open, while the last almonds near the nozzles.
            opening = pool.submit(
                line.http.post, "/v1/lots", json={"name": "B", "product": "herbs"}
            )
            start = LINES
            while not opening.done():
                grabber.lines(raw[LINES : LINES + 20], start)
                start += 20
            opening.result().raise_for_status()
            grabber.lines(raw[LINES : LINES + 400], start)
            line.child("recorder").kill()
            grabber.lines(raw[LINES + 400 :], start + 400)
            grabber.send("end", lines=start + LINES)
        metrics = counters(line)
        until(lambda: line.http.get("/v1/events?kind=unseen").json()["items"])
        line.stop(signal.SIGKILL)
    with Served(config) as line:
        yield SimpleNamespace(
            line=line,
            folder=folder,
            command=command,
            ola=ola,
            metrics=metrics,
            models={"A": almonds, "B": f"{herbs}@0.4"},
            belts={"A": (cameras["A"].belt, 0), "B": (cameras["B"].belt, start)},
            reports={
                name: json.loads(command("lot", "report", name, "--format", "json"))
                for name in "AB"
            },
        )


@pytest.mark.parametrize("name", "AB")
def test_a_lots_report_agrees_with_its_verdicts_and_with_the_truth(shift, name):
    report, (belt, start) = shift.reports[name], shift.belts[name]
    exported = shift.command("lot", "export", name, "--format", "jsonl")
    verdicts = list(map(json.loads, exported.splitlines()))
    rejects = [verdict for verdict in verdicts if verdict["decision"] == "reject"]
    assert report["models"] == {shift.models[name]: len(verdicts)}
    assert report["rejected_by_reason"] == Counter(verdict["reason"] for verdict in rejects)
    assert +Counter(report["ejections"]) == Counter(verdict["ejection"] for verdict in rejects)

    decisions = {}
    for verdict in verdicts:
        place = {key: verdict[key] - start * key.endswith("line") for key in Place.__slots__}
        decisions[Place(**place)] = verdict["decision"] if verdict["reason"] != "overload" else None
    unseen = [event for each in shift.reports.values() for event in each["unseen"]]
    lost = {
        line - start
        for event in unseen
        if event["first_line"] is not None
        for line in range(event["first_line"] - 2, event["last_line"] + 3)
    }
    truths = belt.objects(0, LINES)
    whole = [one for one in truths if lost.isdisjoint(range(one.first_line, one.last_line + 1))]
    found = score(list(decisions), truths)
    assert len(truths) == 70
    assert len(whole) > 35
    assert found.spurious == []
    assert set(whole) <= found.once.keys() | found.several.keys()
    judged = {truth: decisions[found.once[truth]] for truth in whole if truth in found.once}
    right = [(how == "reject") == truth.bad for truth, how in judged.items() if how]
    assert np.mean(right) > 0.8


def test_both_reports_add_up_to_the_metrics(shift):
    reported = Counter()
    for report in shift.reports.values():
        reported['verdicts_total{decision="accept",reason="model"}'] += report["lot"]["accepted"]
        for reason, count in report["rejected_by_reason"].items():
            reported[f'verdicts_total{{decision="reject",reason="{reason}"}}'] += count
        for outcome in ("fired", "missed"):
            reported[f'ejections_total{{outcome="{outcome}"}}'] += report["ejections"][outcome]
        for fate in ("unseen_blown_off", "unseen_not_blown_off"):
            reported["lines_lost_total"] += report[fate]["lines"]
    families = ("beltsort_verdicts_total", "beltsort_ejections_total", "beltsort_lines_lost_total")
    counted = {key[9:]: value for key, value in shift.metrics.items() if key.startswith(families)}
    assert +reported == +Counter(counted)


def test_lost_lines_are_in_the_first_report_and_the_crash_in_the_second(shift):
    first, second = shift.reports.values()
    spans = [(event["first_line"], event["last_line"]) for event in first["unseen"]]
    assert any(a <= LOST[0] and LOST[-1] <= b for a, b in spans if a is not None)
    assert (first["gaps"], first["lot"]["opened_by"]) == ([], "Ola")
    (gap,) = second["gaps"]
    assert second["lot"]["opened"] < gap["since"] < gap["time"]
    assert "recorder" in str(second["alarms"])
    assert second["lot"]["state"] == "hold"


def test_only_quality_releases_the_lot_which_is_still_open_with_its_model(shift):
    assert shift.line.status()["model"]["id"] == shift.models["B"]
    release = ("lot", "release", "B", "--reason", "sampled", "--config", shift.line.config)
    refused = run(*release, env=os.environ | {"BELTSORT_TOKEN": shift.ola})
    assert (refused.returncode, "needs the role `quality`" in refused.stderr) == (2, True)
    assert run(*release).stdout.startswith("B: open")


def test_stored_kernels_get_their_verdicts_again_unless_the_threshold_is_another(shift):
    def recheck(**asked):
        return shift.line.http.post("/v1/recheck", json={"lot": "B"} | asked, timeout=None).json()

    kept = [each["verdict"] for each in shift.line.http.get("/v1/kernels?lot=B").json()["items"]]
    accepted = [verdict["id"] for verdict in kept if verdict["decision"] == "accept"]
    assert 0 < len(accepted) < len(kept)
    same = recheck()
    assert (same["judged"], same["changes"], same["largest_score_change"]) == (len(kept), [], 0)
    assert [change["id"] for change in recheck(threshold=0)["changes"]] == accepted


def test_a_stored_kernel_can_be_fetched_and_labelled(shift):
    http = shift.line.http
    first, second = http.get("/v1/kernels?newest_first=true&decision=reject&limit=2").json()[
        "items"
    ]
    verdict = first["verdict"]
    assert (verdict["decision"], verdict["id"] > second["verdict"]["id"]) == ("reject", True)
    route = f"/v1/kernels/{verdict['id']}"
    kernel, references = (
        np.load(io.BytesIO(http.get(f"{route}/{name}.npz").content))
        for name in ("counts", "references")
    )
    assert kernel["mask"].sum() == verdict["area_px"]
    assert kernel["counts"].shape[1] == len(references["wavelengths_nm"]) == 256
    http.put(f"{route}/label", json={"taught": "Mould"})
    assert http.get("/v1/kernels?taught=mould").json()["items"] == [first | {"taught": "mould"}]
    assert http.get("/v1/kernels/99999/counts.npz").status_code == 404


def test_what_does_not_fit_the_camera_changes_nothing(shift):
    http, visible = shift.line.http, shift.folder / "visible"
    id = shift.command("model", "upload", write_model(visible, wavelengths_nm=[400, 500, 600]))
    before = http.get("/v1/setup").json()
    http.put("/v1/products/slow", json={"model": shift.models["A"], "exposure_ms": 5})
    with grabber_of(shift.line, camera_of("herbs")) as grabber:
        until(lambda: shift.line.status()["stream"] == grabber.stream)
        for reply, cause in [
            (http.post(f"/v1/models/{id}/activate"), "do not cover"),
            (http.post("/v1/lots", json={"name": "C", "product": "slow"}), "exposure of 5 ms"),
        ]:
            assert (reply.status_code, cause in reply.json()["detail"]) == (409, True)
    assert http.get("/v1/setup").json() == before
    assert shift.line.status()["model"]["id"] == shift.models["B"]
