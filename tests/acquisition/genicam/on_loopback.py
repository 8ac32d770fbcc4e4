"""Tests against the fake camera. test_aravis.py runs them in a network namespace of their own."""

import time
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from beltsort.acquisition.genicam import setup
from beltsort.acquisition.genicam.connection import Connection
from beltsort.acquisition.genicam.layout import Layout
from beltsort.acquisition.genicam.link import Link
from beltsort.errors import CameraError
from tests.acquisition.genicam import rig
from tests.daemon.rig import Served, run, until, write_config
from tests.model.graphs import write_model

pytestmark = pytest.mark.timeout(30)


@pytest.fixture(autouse=True)
def fake():
    fake = rig.FakeCamera()
    yield fake
    fake.kill()


def connect(settings):
    return closing(Connection(settings, Layout.read(settings.header, settings.pixel_format)))


def take(exposures, count):
    taken = list(islice(filter(None, exposures), count))
    assert len(taken) == count
    return taken


def pulsed(connection):
    """The exposures while an encoder turns. The fake has no trigger input, so commands stand in."""
    for exposed in connection.exposures():
        yield exposed
        connection._gige.software_trigger()


def drain(exposures):
    for _ in exposures:
        pass


def assert_numbered_and_whole(taken):
    """The fake draws diagonal stripes that move a pixel with each frame id, scaled by exposure."""
    stripes = np.arange(65535) * 256 % 65535 * (1 + np.log10(1.5 / 10))
    diagonals = np.indices(taken[0].lines.shape[1:]).sum(axis=0)

    def misfit(exposed, first_id):
        drawn = stripes.take(diagonals + first_id + exposed.first_line, mode="wrap")
        return np.abs(exposed.lines[0] - drawn).max()

    first_id = next(i for i in range(65401, 67000) if misfit(taken[0], i) <= 1)
    assert max(misfit(exposed, first_id) for exposed in taken) <= 1


def test_whole_fx17_frames_arrive_numbered_across_the_wrap_of_frame_ids(fake, tmp_path):
    fake.start()  # Its ids start at 65401.
    settings = rig.settings_for(tmp_path, 640, 224, line_rate_hz=100, packet_bytes=8192)
    with connect(settings) as connection:
        taken = take(connection.exposures(), 200)
    camera = connection.camera
    assert camera.camera.startswith("Aravis Fake GV01")
    assert (camera.exposure_ms, camera.line_rate_hz, camera.simulated) == (1.5, 100, False)
    assert taken[0].lines.shape == (1, 224, 640)
    assert connection.references() is None
    assert_numbered_and_whole(taken)


def test_frames_that_lose_a_packet_are_gaps_and_their_buffers_come_back(fake, tmp_path):
    fake.start("-r", 50)
    with connect(rig.settings_for(tmp_path, 256, 16)) as connection:
        taken = take(connection.exposures(), 600)
    assert taken[-1].first_line + 1 - len(taken) > setup.BUFFERS
    assert_numbered_and_whole(taken)


def test_a_reader_that_stalls_loses_lines_but_not_their_count_or_times(fake, tmp_path):
    fake.start()
    with connect(rig.settings_for(tmp_path, 256, 4)) as connection:
        exposures = connection.exposures()
        taken = take(exposures, 100)
        stalled_ns = time.monotonic_ns()
        time.sleep(0.8)
        taken += take(exposures, 200)
    assert taken[-1].first_line >= len(taken)
    assert_numbered_and_whole(taken)
    # It was read after the stall, but exposed as that began.
    assert abs(taken[101].t_ns - stalled_ns) < 0.4e9


def test_packed_frames_are_unpacked_and_the_shutter_is_pulsed(fake, tmp_path):
    fake.start("-g", rig.write_specim_like_description(tmp_path))
    settings = rig.settings_for(tmp_path, pixel_format="Mono12Packed", full_scale=None)
    with connect(settings) as connection:
        # Bytes that rise along the diagonals repeat three rows down and one pair to the left.
        line = take(connection.exposures(), 1)[0].lines[0]
        assert line.std() > 0
        np.testing.assert_array_equal(line[3:, :-2], line[:-3, 2:])
        assert line.max() <= connection.camera.full_scale == 4095
        assert rig.shutter_pulses() == [0, 200]
        connection.close_shutter()
        assert rig.shutter_pulses() == [200, 200]


def test_a_camera_without_a_shutter_says_so(fake, tmp_path):
    fake.start()
    with connect(rig.settings_for(tmp_path)) as connection:
        assert not connection.has_shutter
        with pytest.raises(CameraError, match="by hand"):
            connection.close_shutter()


def test_a_triggered_camera_may_be_silent_but_not_dead(fake, tmp_path):
    fake.start()
    with connect(rig.settings_for(tmp_path, trigger="Software")) as connection:
        exposures, taken = connection.exposures(), []
        for _ in range(2):
            assert list(islice(exposures, 15)) == [None] * 15
            connection._gige.software_trigger()
            taken += take(exposures, 1)
        fake.kill()
        drain(exposures)
    assert [exposed.first_line for exposed in taken] == [0, 1]
    assert taken[1].t_ns - taken[0].t_ns > 1.4e9
    assert "stopped answering" in connection.fault


def test_a_triggered_camera_that_restarts_at_once_is_noticed(fake, tmp_path):
    fake.start()
    with connect(rig.settings_for(tmp_path, trigger="Software")) as connection:
        fake.kill()
        fake.start()
        drain(connection.exposures())
    assert "restarted" in connection.fault


def test_broken_frames_do_not_pass_for_a_stopped_belt(fake, tmp_path):
    fake.start("-r", 300)
    with connect(rig.settings_for(tmp_path, 640, 64, trigger="Software")) as connection:
        assert not any(pulsed(connection))
    assert "only incomplete frames" in connection.fault


def test_a_camera_that_answers_but_sends_nothing_is_a_fault(fake, tmp_path):
    fake.start("-r", 1000)
    with connect(rig.settings_for(tmp_path)) as connection:
        assert not any(connection.exposures())
    assert "firewall" in connection.fault


def test_the_link_waits_for_a_camera_and_returns_after_it_is_killed(fake, tmp_path):
    link, faults = Link(rig.settings_for(tmp_path, 256)), []

    def running():
        if link.fault and link.fault not in faults:
            faults.append(link.fault)
            fake.start()
        return True

    with closing(link.connections(running)) as connections:
        exposures = next(connections).exposures()
        take(exposures, 10)
        fake.kill()
        drain(exposures)
        assert_numbered_and_whole(take(next(connections).exposures(), 10))
    assert link.fault is None
    assert faults[0].startswith("the camera at 127.0.0.1 does not answer")
    assert "stopped answering" in faults[1]


def test_one_program_at_a_time_has_the_camera(fake, tmp_path):
    fake.start()
    settings = rig.settings_for(tmp_path)
    with connect(settings) as first:
        with pytest.raises(CameraError, match="held by another program"):
            connect(settings)
        take(first.exposures(), 10)
    with connect(settings) as second:
        take(second.exposures(), 10)
    assert second.camera == first.camera


def test_a_change_of_gain_makes_it_another_camera(fake, tmp_path):
    fake.start()
    names = set()
    for gain in (0, 1):
        features = {"Width": 64, "Height": 16, "GainRaw": gain, "TestBoolean": True}
        with connect(rig.settings_for(tmp_path, features=features)) as connection:
            names.add(connection.camera.camera)
    assert len(names) == 2


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"features": {}}, "gives 512 samples of 512 bands, but .* has 64 of 16"),
        ({"features": {"Widht": 64}}, "no feature `Widht`"),
        ({"features": {"GainAuto": "Never"}}, "refuses `GainAuto = Never`"),
        ({"pixel_format": "Mono12", "full_scale": None}, "Mono16 but not Mono12"),
        ({"trigger": "Line7"}, "offers Line0, Software but not Line7"),
        ({"line_rate_hz": 2000, "exposure_ms": 0.1}, "took 1000 when asked for 2000"),
        ({"exposure_ms": 0.0105}, "took 0.01 when asked for 0.0105"),
    ],
)
def test_settings_that_the_camera_does_not_take_are_refused(fake, tmp_path, changes, complaint):
    fake.start()
    with pytest.raises(CameraError, match=complaint):
        connect(rig.settings_for(tmp_path, **changes))


@pytest.mark.timeout(150)
def test_a_served_line_tells_of_a_lost_camera_and_takes_it_back(fake, tmp_path):
    source = rig.settings_for(tmp_path).model_dump(exclude_none=True, exclude={"features"})
    source |= {"features.Width": 64, "features.Height": 16}
    model = write_model(tmp_path / "model", wavelengths_nm=[950, 960, 970])
    with Served(write_config(tmp_path, source=source, model={"path": model})) as line:
        until(lambda: "127.0.0.1 does not answer" in str(line.status()["reasons"]))
        worker, streams = line.child("acquisition"), [None]
        for _ in range(2):
            sent = line.status()["acquisition"]["lines_sent"]
            fake.start()
            until(lambda sent=sent: line.status()["acquisition"]["lines_sent"] > sent + 200)
            status = line.status()
            assert status["acquisition"]["fault"] is None
            assert "no dark or white reference" in str(status["reasons"])
            assert status["inspector"]["stream"] not in streams
            streams.append(status["inspector"]["stream"])
            fake.kill()
            until(lambda: "stopped answering" in str(line.status()["reasons"]))
        assert line.child("acquisition") == worker
        assert line.stop() == 0
    assert "Traceback" not in line.log.read_text()


@pytest.mark.timeout(150)
def test_a_checked_camera_is_let_go_and_its_stuck_shutter_gives_no_dark(fake, tmp_path):
    """The fake's picture stays lit whatever its shutter is told."""
    fake.start("-g", rig.write_specim_like_description(tmp_path))
    settings = rig.settings_for(tmp_path, pixel_format="Mono12Packed", full_scale=None)
    source = settings.model_dump(exclude_none=True, exclude={"features"})
    config = write_config(tmp_path, source=source | {"features.Width": 64, "features.Height": 16})
    assert "64 samples x 16 bands" in run("check", "--config", config).stdout
    with Served(config) as line:
        until(lambda: line.status()["stream"])
        assert rig.shutter_pulses()[0] == 0
        assert line.http.post("/v1/calibration/dark").status_code == 409
        assert rig.shutter_pulses()[0] == 200
        assert not line.http.get("/v1/calibration").json()["items"]
    assert "held by another" not in line.log.read_text()


@pytest.mark.timeout(150)
def test_a_products_exposure_is_set_at_the_camera(fake, tmp_path):
    fake.start()
    source = rig.settings_for(tmp_path).model_dump(exclude_none=True, exclude={"features"})
    source |= {"features.Width": 64, "features.Height": 16}
    model = write_model(tmp_path / "model", wavelengths_nm=[950, 965, 980])
    config = write_config(tmp_path, source=source, model={"path": model}, line={"kernels_per_s": 1})
    with Served(config) as line:
        before = until(lambda: line.status()["stream"])
        dim = {"model": line.status()["model"]["id"], "exposure_ms": 0.5}
        assert line.http.put("/v1/products/dim", json=dim | {"exposure_ms": 5}).status_code == 409
        line.http.put("/v1/products/dim", json=dim).raise_for_status()
        line.http.post("/v1/lots", json={"name": "A", "product": "dim"}).raise_for_status()
        until(lambda: line.status()["stream"] != before)
        until(lambda: "no dark or white reference" in str(line.status()["reasons"]))
    assert "is being set to an exposure of 0.5 ms" in line.log.read_text()
