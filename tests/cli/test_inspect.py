import csv
import io
import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from beltsort.captures.writer import write_capture
from beltsort.verdict import FIELDS
from tests.model.graphs import write_model
from tests.pipeline.scenes import KERNEL, WAVELENGTHS_NM, Painting


def inspect(*arguments):
    command = [sys.executable, "-m", "beltsort", "inspect", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    scene = Painting(samples=160)
    scene.oval(80, 40)
    scene.oval(120, 100, spectrum=KERNEL[::-1])
    return write_capture(
        tmp_path_factory.mktemp("inspect") / "two kernels",
        [scene.raw()],
        dark=scene.dark[None].astype(np.uint16),
        white=scene.white[None].astype(np.uint16),
        wavelengths_nm=WAVELENGTHS_NM,
        line_rate_hz=100,
        exposure_ms=1,
        camera="painted",
        simulated=False,
    )


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model", classes=["good", "=bad"])


def test_without_a_model_kernels_are_only_found(capture):
    rows = [json.loads(line) for line in inspect(capture, "--format", "jsonl").stdout.splitlines()]
    assert [(row["id"], row["centroid_line"], row["centroid_sample"]) for row in rows] == [
        (1, 80, 40),
        (2, 120, 100),
    ]
    assert "decision" not in rows[0]


def test_csv_holds_whole_verdicts_and_a_label_stays_text(capture, model):
    result = inspect(capture, "--model", model, "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert tuple(rows[0]) == FIELDS
    assert [(row["decision"], row["label"]) for row in rows] == [
        ("accept", "good"),
        ("reject", "'=bad"),
    ]
    assert "runs on cpu" in result.stderr


def test_the_overlay_outlines_each_kernel_by_its_verdict(capture, model, tmp_path):
    result = inspect(capture, "--model", model, "--overlay", tmp_path / "图.png")
    assert result.stdout.splitlines()[2].split()[:3] == ["2", "reject", "model"]
    picture = cv2.imdecode(np.fromfile(tmp_path / "图.png", np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape == (640, 640, 3)
    assert np.argmax(picture[4 * 80, 4 * 32]) == 1, "the accepted one is green"
    assert picture[4 * 120, 4 * 92].tolist() == [40, 40, 255], "the rejected one is red"


def test_a_tables_objects_are_judged_in_order(model, tmp_path):
    table = tmp_path / "spectra.csv"
    table.write_text("object,1000,1200,1400\nz,.2,.3,.6\na,.6,.4,.3\nz,.2,.3,.5\n")
    result = inspect(table, "--model", model, "--format", "jsonl")
    rows = map(json.loads, result.stdout.splitlines())
    assert [(row["object"], row["decision"], row["area_px"]) for row in rows] == [
        ("z", "reject", 2),
        ("a", "accept", 1),
    ]


def test_bad_input_exits_2_with_its_cause_and_no_results(capture, tmp_path):
    other_camera = write_model(tmp_path / "model", wavelengths_nm=[500, 600, 700])
    for arguments, cause in [
        ([tmp_path / "nothing"], "nothing"),
        ([capture, "--model", other_camera], "do not cover"),
        ([capture, "--overlay", capture.with_suffix(".raw")], "end its name in .png"),
    ]:
        result = inspect(*arguments, "--format", "csv")
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr
        assert "Traceback" not in result.stderr
