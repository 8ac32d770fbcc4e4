import csv
import sys

import numpy as np
import pytest

from beltsort.captures.capture import find_captures, open_capture
from beltsort.captures.tables import read_boxes, read_table
from beltsort.cli import main
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene


@pytest.fixture
def simulate(monkeypatch, capsys):
    def run(folder, options):
        arguments = ["simulate", str(folder), "--camera", "n17e", *options.split()]
        monkeypatch.setattr(sys, "argv", ["beltsort", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def truth_rows(folder):
    with (folder / "truth.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_capture_holds_the_scenes_lines_and_its_truth_reads_as_boxes(simulate, tmp_path):
    options = "--product coffee --belt bright --seed 5 --load 2000 --empty-lines 0 --lines 70"
    status, out, _ = simulate(tmp_path / "run", options)
    scene = Scene(camera="n17e", product="coffee", belt="bright", seed=5, load=2000, empty_lines=0)
    camera, capture = SimulatedCamera(scene), open_capture(tmp_path / "run")
    assert (status, out) == (0, f"{capture.path}\n")
    assert (capture.simulated, capture.full_scale, capture.line_rate_hz) == (True, 16383, 21)
    assert capture.wavelengths_nm == camera.profile.wavelengths_nm
    assert np.array_equal(np.concatenate(list(capture.blocks(16))), camera.lines(0, 70))
    assert np.allclose(capture.white, camera.white(32).mean(axis=0))

    boxes, truths = read_boxes(read_table(tmp_path / "run/truth.csv")), camera.belt.objects(0, 69)
    assert {box.capture for box in boxes} == {capture.path}
    assert [(b.first_line, b.last_line, b.first_sample, b.last_sample, b.label) for b in boxes] == [
        (max(t.first_line, 0), min(t.last_line, 69), t.first_sample, t.last_sample, t.label)
        for t in truths
    ]
    cut = [row["cut"] == "1" for row in truth_rows(tmp_path / "run")]
    assert any(cut)
    assert cut == [truth.first_line < 0 or truth.last_line > 69 for truth in truths]


def test_trays_hold_the_counts_asked_for_whole_apart_and_all_different(simulate, tmp_path):
    status, out, _ = simulate(tmp_path, "--trays good=120,patch=7 --load 600 --empty-lines 8")
    assert status == 0
    assert out.split() == [str(header) for header in find_captures(tmp_path)]
    first_rows = set()
    for tray, count in (("good/tray1", 100), ("good/tray2", 20), ("patch/tray1", 7)):
        rows = truth_rows(tmp_path / tray)
        facts = [(row["label"], row["touching"], row["cut"]) for row in rows]
        assert facts == [(tray.split("/")[0], "0", "0")] * count
        first_rows.add(rows[0]["centroid_sample"])
    assert len(first_rows) == 3


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--product peas", "no product 'peas'; choose from almonds, coffee, herbs"),
        ("--trays good=5,mould=5", "no label 'mould'"),
        ("--trays good", "cannot use 'good'"),
        ("--trays good=0", "cannot use 'good=0'"),
        ("--trays good=1,good=2", "give each label once"),
        ("--trays good=5 --lines 100", "leave out --lines"),
        ("--trays good=5 --touching-rate 0.5", "leave out --touching-rate"),
        ("--trays good=5 --empty-lines 0", "must start on bare belt"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(simulate, tmp_path, options, complaint):
    status, _, err = simulate(tmp_path, options)
    assert status == 2
    assert complaint in err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options"), [("truth.csv", "--lines 1"), ("patch", "--trays good=1,patch=1")]
)
def test_nothing_is_overwritten(simulate, tmp_path, name, options):
    (tmp_path / name).write_text("mine")
    status, _, err = simulate(tmp_path, options)
    assert status == 2
    assert f"{name}: it exists already" in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
