"""One daemon, timed by belt speed, meets one fault after another. `Plant.fault` judges each."""

import contextlib
import itertools
import random
import resource
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.daemon.rig import Served, until
from tests.faults.model import CRAWLS, GIVES_NAN, RAISES
from tests.faults.plant import running_plant

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plant")
    source, library = Path(__file__).with_name("clock_step.c"), folder / "clock_step.so"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as environment:
            environment.setenv("LD_PRELOAD", str(library))
            environment.setenv("CLOCK_STEP", str(folder / "stepped"))
            running = stack.enter_context(running_plant(folder))
        yield running


@contextlib.contextmanager
def changed(thing, **attributes):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in attributes.items():
            patch.setattr(thing, name, value)
        yield


def wait_for_more(plant, count, more):
    """Until a count from the inspector's status has risen by so much."""
    target = count(plant.status()["inspector"]) + more
    until(lambda: count(plant.status()["inspector"]) >= target)


def wait_for_an_open_valve(plant):
    plant.wait_for_rejects_in_flight()
    until(lambda: plant.plc.written[-1].valves)


def test_camera_sending_garbage(plant):
    rng = random.Random(0)

    def spoil(parts):
        header, payload = parts
        spoiled = [rng.randbytes(40), payload], [header, payload[:-2]], [header], [b"{}", b""]
        return [rng.choice(spoiled)]

    with plant.fault() as outcome, changed(plant.belt, tamper=spoil):
        wait_for_more(plant, lambda seen: seen["bad_messages"], 60)
    assert outcome.unseen


def test_lines_dropped_repeated_and_out_of_order(plant):
    numbers, held = itertools.count(), []

    def shuffle(parts):
        turn = next(numbers) % 80
        if turn < 30 or turn == 50:
            held[:] = [parts]
            return []
        return [parts, held.pop()] if turn == 51 else [parts] * (1 + turn % 2)

    with plant.fault() as outcome, changed(plant.belt, tamper=shuffle):
        wait_for_more(plant, lambda seen: seen["dropped_messages"], 50)
    assert outcome.unseen


def test_camera_silent(plant):
    with plant.fault() as outcome, changed(plant.belt, silent=True):
        plant.wait_for_reason("the camera is sending no lines")
    assert not all(event["blown_off"] for event in outcome.unseen)


def test_lamp_off(plant):
    with plant.fault() as outcome, changed(plant.belt, lamp=0):
        until(lambda: not plant.status()["ready"])
    assert outcome.unseen


@pytest.mark.parametrize("mark", [GIVES_NAN, RAISES], ids=["nan", "raising"])
def test_model_failing(plant, mark):
    with plant.fault(), changed(plant.belt, mark=mark):
        wait_for_more(plant, lambda seen: seen["rejected"].get("error", 0), 5)
    assert "model_error" in [alarm["code"] for alarm in plant.status()["alarms"]]


def test_three_times_the_load_that_the_model_holds(plant):
    with plant.fault(), changed(plant.belt, mark=CRAWLS):
        time.sleep(2)
        until(lambda: "overload" in [alarm["code"] for alarm in plant.status()["alarms"]])


def test_air_lost(plant):
    with plant.fault(), changed(plant.plc, inputs=plant.plc.inputs | {"air_ok": False}):
        plant.wait_for_reason("`air_ok` is low")
        missed = plant.status()["ejector"]["missed"]
        until(lambda: plant.status()["ejector"]["missed"] > missed)
        assert not plant.plc.written[-1].valves


def test_belt_stopped_with_rejects_in_flight(plant):
    plant.wait_for_rejects_in_flight()
    stopped = plant.plc.inputs | {"belt_running": False}
    with plant.fault() as outcome, changed(plant.plc, inputs=stopped), changed(plant.belt, speed=0):
        plant.wait_for_reason("`belt_running` is low")
        time.sleep(0.4)
    assert outcome.missed


def test_permit_low(plant):
    with plant.fault(), changed(plant.plc, inputs=plant.plc.inputs | {"permit": False}):
        until(lambda: plant.status()["mode"] == "stop")
        since = len(plant.plc.written)
        assert plant.line.http.post("/v1/valves/test").status_code == 409
        assert plant.line.http.put("/v1/mode", json={"mode": "sort"}).json()["mode"] == "stop"
        time.sleep(0.5)
        assert not any(coils.valves or coils.ready for coils in plant.plc.written[since:])


def test_plc_gone(plant):
    wait_for_an_open_valve(plant)
    with plant.fault():
        plant.plc.switch_off()
        plant.wait_for_reason("cannot be reached")
        time.sleep(0.7)
        since = len(plant.plc.written)
        plant.plc.switch_on()
    assert plant.plc.written[since][1:] == (frozenset(), False, False)


@pytest.mark.parametrize(
    ("delay_s", "reason"),
    [(0.1, "takes over 70 ms"), (0.4, "does not answer")],
    ids=["slow", "slower"],
)
def test_plc_slow(plant, delay_s, reason):
    with plant.fault(), changed(plant.plc, delay_s=delay_s):
        plant.wait_for_reason(reason)


def test_disk_full(plant):
    recorder = plant.line.child("recorder")
    limits = recorder.rlimit(resource.RLIMIT_FSIZE)
    with plant.fault():
        recorder.rlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
        plant.wait_for_reason("Check that the disk has room")
        recorder.rlimit(resource.RLIMIT_FSIZE, limits)


def test_wall_clock_stepped_back_and_forward(plant):
    stepped = plant.line.config.with_name("stepped")
    with plant.fault():
        last = plant.line.everything("/v1/verdicts")[-1]
        stepped.touch()
        until(lambda: plant.line.everything("/v1/verdicts")[-1]["time"] < last["time"])
        time.sleep(0.5)
        stepped.unlink()


@pytest.mark.parametrize("role", ["inspector", "ejector", "recorder", "api"])
def test_process_killed(plant, role):
    """The inspector's successor is also sent all the stale lines of the time between."""
    wait_for_an_open_valve(plant)
    with plant.fault() as outcome:
        plant.line.child(role).kill()
    assert any(e["kind"] == "restart" and role in e["detail"] for e in outcome.events)


@pytest.mark.parametrize("role", ["inspector", "ejector"])
def test_process_frozen_until_it_is_replaced(plant, role):
    wait_for_an_open_valve(plant)
    with plant.fault() as outcome:
        process = plant.line.child(role)
        process.suspend()
        until(lambda: not process.is_running())
    assert any(e["kind"] == "restart" and "silent" in e["detail"] for e in outcome.events)


def test_recorder_api_and_supervisor_frozen_for_a_while(plant):
    with plant.fault() as outcome, contextlib.ExitStack() as thaw:
        for process in (plant.line.child("recorder"), plant.line.child("api"), plant.line.process):
            process.suspend()
            thaw.callback(process.resume)
        until(lambda: not plant.plc.written[-1].ready)
        time.sleep(0.2)
    assert "the recorder is not running" in outcome.reasons


def test_the_sums_add_up_after_all_that(plant):
    """It counts the lines of the first stream, so it comes before the camera's restart."""
    plant.belt.end_stream()
    plant.wait_for_reason("has ended")
    until(lambda: not plant.status()["ejector"]["scheduled"])
    status = plant.status()
    seen, ejector = status["inspector"], status["ejector"]
    rejects = sum(seen["rejected"].values())
    assert rejects == ejector["fired"] + ejector["missed"] + ejector["observed"]
    counted = Counter(fired=ejector["fired"], missed=ejector["missed"])
    counted["none"] = seen["accepted"] + ejector["observed"]
    until(lambda: Counter(v["ejection"] for v in plant.line.everything("/v1/verdicts")) == counted)
    assert seen["lines_inspected"] + seen["lines_lost"] == plant.belt.exposures
    plant.belt.restart_camera()
    plant.begin()


def test_camera_restarted(plant):
    with plant.fault() as outcome:
        plant.belt.restart_camera()
    assert any("after stream" in event["detail"] for event in outcome.unseen)


def test_every_process_killed_at_once(plant):
    wait_for_an_open_valve(plant)
    shown, old = plant.line.everything("/v1/verdicts"), plant.line
    with contextlib.ExitStack() as stack:
        with plant.fault() as outcome:
            for process in old.process.children():
                process.send_signal(signal.SIGKILL)
            old.stop(signal.SIGKILL)
            plant.line = stack.enter_context(Served(old.config))
        kept = plant.line.everything("/v1/verdicts")[: len(shown)]
    for before, after in zip(shown, kept, strict=True):
        final = ("fired", "missed") if before["ejection"] == "scheduled" else (before["ejection"],)
        assert after in [before | {"ejection": ejection} for ejection in final]
    assert any(event["since"] and "daemon" in event["detail"] for event in outcome.events)
