"""The bundled compact model, from file and on a line."""

import re
from dataclasses import replace

import numpy as np
import pytest

from beltsort.captures.capture import open_capture
from beltsort.captures.writer import write_capture
from beltsort.model.session import Model
from beltsort.pipeline.offline import judge_capture
from beltsort.pipeline.regions import regions
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from beltsort.simulator.score import score
from beltsort_models import bundled
from tests.daemon.rig import Served, run, until, write_config

FOLDER = bundled("fx17", "inception-resnet")
SCENE, LINES = Scene(seed=7, defect_rate=0.5, foreign_rate=0.05), 2000


def verdicts_with(bands, folder):
    """From a capture that holds only these bands."""
    camera = SimulatedCamera(SCENE)
    header = write_capture(
        folder,
        (camera.lines(first, 50)[:, bands] for first in range(0, LINES, 50)),
        dark=camera.dark(32)[:, bands],
        white=camera.white(32)[:, bands],
        wavelengths_nm=np.array(camera.profile.wavelengths_nm)[bands].tolist(),
        line_rate_hz=670,
        exposure_ms=1.2,
        camera="fx17",
        simulated=True,
    )
    return list(judge_capture(open_capture(header), Model(FOLDER, "cpu")))


def accuracy(verdicts):
    matched = score(verdicts, SimulatedCamera(SCENE).belt.objects(0, LINES - 1))
    right = sum(truth.bad == (its.decision == "reject") for truth, its in matched.once.items())
    return right / matched.objects


@pytest.fixture(scope="module")
def from_all_bands(tmp_path_factory):
    return verdicts_with(slice(None), tmp_path_factory.mktemp("whole") / "belt")


@pytest.fixture(scope="module")
def camera_nm():
    return SimulatedCamera(SCENE).profile.wavelengths_nm


def test_is_small_reads_eight_bands_and_says_that_it_is_simulated():
    card = Model(FOLDER).card
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 5e6
    assert (len(card.wavelengths_nm), card.simulated) == (8, True)


def test_sorts_belt_that_it_never_saw(from_all_bands):
    assert accuracy(from_all_bands) > 0.95


def test_the_multi_roi_regions_give_the_same_decisions(from_all_bands, camera_nm, tmp_path):
    bands = np.concatenate(regions(camera_nm, Model(FOLDER).card))
    assert len(bands) <= 56
    blank = dict.fromkeys(("calibration", "score", "novelty"))
    got, expected = verdicts_with(bands, tmp_path / "belt"), from_all_bands
    assert [replace(v, **blank) for v in got] == [replace(v, **blank) for v in expected]


def test_needs_only_its_own_bands_and_the_masks(camera_nm, tmp_path):
    card = Model(FOLDER).card
    bands = np.flatnonzero(np.isin(camera_nm, card.wavelengths_nm + card.finding.wavelengths_nm))
    assert len(bands) <= 14
    assert accuracy(verdicts_with(bands, tmp_path / "belt")) > 0.95


@pytest.mark.live
def test_a_line_that_it_is_too_slow_for_is_not_ready(tmp_path):
    source = {"kind": "simulator", "line_rate_hz": 200}
    config = write_config(
        tmp_path, line={"kernels_per_s": 1e6}, source=source, model={"path": FOLDER}
    )
    with Served(config) as line:
        until(lambda: line.status()["inspector"]["accepted"])
        assert "too slow" in str(line.status()["reasons"])
        assert line.http.get("/readyz").status_code == 503


@pytest.mark.parametrize(
    ("source", "whose"), [("simulator", "rows"), ("external", "a typical FX17's rows")]
)
def test_check_prints_the_regions_and_fails_a_model_too_slow(camera_nm, tmp_path, source, whose):
    config = write_config(
        tmp_path, line={"kernels_per_s": 1e6}, source={"kind": source}, model={"path": FOLDER}
    )
    checked = run("check", "--config", config)
    first = regions(camera_nm, Model(FOLDER).card)[0]
    assert re.search(f"multi-ROI +{whose} {first[0]}-{first[-1]}, ", checked.stdout)
    assert "too slow" in checked.stdout
    assert checked.returncode
