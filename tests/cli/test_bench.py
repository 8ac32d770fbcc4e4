import json
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest

from beltsort.acquisition.references import References
from beltsort.captures.writer import write_capture
from beltsort.config import load_config
from beltsort.daemon.bench.load import Load
from beltsort.daemon.bench.offstage import Offstage
from beltsort.daemon.bench.own import own_line
from beltsort.daemon.bench.search import search
from beltsort.daemon.bench.stages import STAGES, time_stages
from beltsort.daemon.bench.subject import Subject
from beltsort.daemon.locks import claim
from beltsort.errors import BeltsortError
from beltsort.records.writer import Writer
from beltsort.simulator.belt import Belt
from beltsort.simulator.source import scene_of
from beltsort.wire import Camera
from beltsort_models import bundled
from tests.daemon.rig import run, write_config
from tests.model.graphs import write_model
from tests.pipeline.scenes import FULL_SCALE, WAVELENGTHS_NM, Painting

pytestmark = pytest.mark.live


@pytest.fixture
def painted(tmp_path):
    """A capture that does not say that it is simulated, with one kernel in 160 lines."""
    painting = Painting()
    painting.oval(90, 40)
    dark, white = (mean[None].astype("uint16") for mean in (painting.dark, painting.white))
    return write_capture(
        tmp_path / "painted", [painting.raw()], dark=dark, white=white, camera="painted",
        wavelengths_nm=WAVELENGTHS_NM, line_rate_hz=200, exposure_ms=1, simulated=False,
        full_scale=FULL_SCALE,
    )  # fmt: skip


def line_with(folder, card=(), **sections):
    model = write_model(folder / "model", **dict(card))
    return load_config(write_config(folder, model={"path": model}, **sections))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("limit_hz", [200, 670, 5000])
def test_the_search_closes_in_on_the_highest_rate_that_is_held(limit_hz):
    def attempt(rate_hz):
        return SimpleNamespace(rate_hz=rate_hz, shortfalls=rate_hz > limit_hz)

    trials = list(search(attempt, 670))
    assert limit_hz / 1.1 <= max(t.rate_hz for t in trials if not t.shortfalls) <= limit_hz
    assert len(trials) <= 8


def test_a_rate_beyond_any_machine_is_not_called_held():
    result = run("bench", "--rate", 30_000, "--seconds", 3, "--json", "--no-stages")
    assert result.returncode == 1
    trial = json.loads(result.stdout)
    assert "lines lost" in " ".join(trial["shortfalls"])
    assert trial["sustained_hz"] == trial["headroom"] == 0


def test_a_users_line_is_measured_and_its_valves_ports_and_state_are_left_alone(tmp_path, painted):
    with socket.create_server(("127.0.0.1", 0)) as plant:
        port = plant.getsockname()[1]
        valves = {"kind": "modbus", "host": "127.0.0.1", "port": port, "valves": 8}
        config = line_with(
            tmp_path,
            source={"endpoint": f"tcp://127.0.0.1:{port}"},
            actuator=valves | {"distance_mm": 150},
            api={"port": port},
        )
        config.line.state_dir.mkdir()
        Writer(config.line.state_dir).close()
        before = contents(tmp_path)
        options = "--capture", painted, "--rate", 400, "--seconds", 3, "--json", "--no-stages"
        result = run("bench", "--config", tmp_path / "line.toml", *options)
        plant.setblocking(False)
        with pytest.raises(BlockingIOError):
            plant.accept()
    assert contents(tmp_path) == before
    assert result.returncode == 0, result.stdout + result.stderr
    trial = json.loads(result.stdout)
    assert trial["camera"] == {"samples": 96, "bands": 16, "line_rate_hz": 200}
    assert (trial["headroom"], trial["simulated"]) == (2, False)
    assert trial["kernels"] >= 6
    parts = trial["cores_by_process"]
    assert trial["daemon_cores"] + parts["acquisition"] == pytest.approx(trial["cores"], abs=0.01)
    assert trial["pss_mb"].keys() == {*parts, "total"}


def test_every_stage_is_timed_by_line_and_by_kernel(tmp_path, painted):
    subject = own_line(line_with(tmp_path), None, Load(capture=painted))
    stages = time_stages(subject.at(16_000, tmp_path))
    assert tuple(stages) == STAGES
    assert stages["copy"]["copies"] == 1
    model = stages["model"]
    assert model["us_per_kernel"] == pytest.approx(160 * model["us_per_line"], rel=0.1)


def test_a_simulated_model_is_refused_a_real_capture(tmp_path, painted):
    subject = own_line(line_with(tmp_path, {"simulated": True}), None, Load(capture=painted))
    with pytest.raises(BeltsortError, match="knows only simulated kernels"):
        time_stages(subject.at(200, tmp_path))


def test_a_running_line_is_not_robbed_of_its_cores(tmp_path, painted):
    config = line_with(tmp_path)
    with claim(config.line.state_dir), pytest.raises(BeltsortError, match="is running"):
        own_line(config, None, Load(capture=painted))
    assert own_line(config, None, Load(capture=painted)).camera_hz == 200


def test_the_camera_is_simulated_in_the_shape_of_the_stored_references(tmp_path):
    card = {"pixel_mm": (0.25, 1), "finding": {"usual_area_px": 150}}
    config, painting = line_with(tmp_path, card, line={"kernels_per_s": 20}), Painting()
    camera = Camera(
        camera="own", samples=96, wavelengths_nm=WAVELENGTHS_NM, full_scale=FULL_SCALE,
        line_rate_hz=1, exposure_ms=1,
    )  # fmt: skip
    config.line.state_dir.mkdir()
    references = References.of(config, camera, 0)
    for kind in ("dark", "white"):
        references.offer(kind, getattr(painting, kind)[None].astype("uint16"), 0)
    subject = own_line(config, None, Load())
    sent = Offstage(subject.at(400, tmp_path)).camera
    assert (sent.samples, sent.wavelengths_nm, sent.simulated) == (96, WAVELENGTHS_NM, True)
    assert subject.camera_hz == 400
    kernels = Belt(scene_of(subject.source)).objects(200, 4200)
    assert len(kernels) == pytest.approx(200, rel=0.2)
    assert sum(each.area_px for each in kernels) / len(kernels) == pytest.approx(150, rel=0.15)


def test_a_faster_belt_leaves_the_valves_as_much_time(tmp_path):
    valves = {"kind": "udp", "host": "127.0.0.1", "port": 9, "valves": 8, "distance_mm": 50}
    config = line_with(tmp_path, {"pixel_mm": (0.5, 0.5)}, actuator=valves)
    faster = own_line(config, None, Load()).at(600, tmp_path)
    assert (faster.line.belt_speed_mm_s, faster.source.samples) == (300, 192)
    assert (faster.budget_s, faster.actuator.kind) == (config.budget_s, "python")


def test_a_multi_roi_stream_carries_only_its_bands(tmp_path):
    subject = Subject.reference("fx17", bundled("fx17"), Load(bands=24))
    ((_, lines),) = Offstage(subject.at(670, tmp_path)).blocks(5)
    assert lines.shape == (5, 24, 640)


def test_coverage_is_the_share_of_the_belt_that_kernels_cover():
    subject = Subject.reference("fx17", None, Load(coverage=0.3, product="coffee"))
    kernels = Belt(scene_of(subject.source)).objects(200, 4200)
    assert sum(each.area_px for each in kernels) / 2_560_000 == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(
    ("load", "words"),
    [
        ({"bands": 24}, "simulate --bands 24"),
        ({"load": 10, "coverage": 0.1}, "give one"),
        ({"product": "rice"}, "knows no product"),
        ({"touching_rate": 2}, "give 0 to 1"),
        ({"capture": Path("any"), "defect_rate": 0.5}, "leave out --defect-rate"),
    ],
)
def test_a_load_that_cannot_be_made_is_refused(load, words):
    with pytest.raises(BeltsortError, match=words):
        Subject.reference("fx17", None, Load(**load))


def test_a_line_whose_camera_is_unknown_is_told_what_to_give(tmp_path):
    with pytest.raises(BeltsortError, match="--capture"):
        own_line(line_with(tmp_path), None, Load())
