import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from beltsort.captures.capture import open_capture
from beltsort.errors import BeltsortError, TrainingError
from beltsort.pipeline.offline import find_kernels
from beltsort.simulator.capture import write_scene, write_trays
from beltsort.simulator.scene import Scene
from beltsort_training.data.bands import quiet_bands
from beltsort_training.data.loading import load, with_unlabelled
from tests.training import made_up

SCENE = Scene(camera="n17e", glint_rate=0, empty_lines=32)
BOX_HEADINGS = ["capture", "first_line", "last_line", "first_sample", "last_sample", "label"]


@pytest.fixture(scope="module")
def trays(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trays")
    write_trays(folder, SCENE, {"good": 12, "stale": 5})
    return folder


@pytest.fixture
def classes(trays, tmp_path):
    return shutil.copytree(trays, tmp_path / "classes")


def write_boxes(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([BOX_HEADINGS, *rows])
    return path


def test_class_folders_give_each_kernel_its_folder_s_label(classes):
    (classes / "good").rename(classes / "Good ")
    data = load(classes)
    assert [example.label for example in data.examples] == ["good"] * 12 + ["stale"] * 5
    assert {example.capture for example in data.examples} == {
        "Good /tray1/capture/tray1.hdr",
        "stale/tray1/capture/tray1.hdr",
    }
    assert (data.input_units, data.simulated) == ("reflectance", True)
    assert data.exposure_ms == open_capture(classes / "stale").exposure_ms
    assert data.finding.usual_area_px == pytest.approx(250, rel=0.2)


def test_one_simulated_capture_makes_the_data_simulated(classes):
    def make_real(label):
        for header in (classes / label).rglob("*.hdr"):
            header.write_text(header.read_text().replace("simulated = true", ""))

    make_real("good")
    assert load(classes).simulated
    make_real("stale")
    assert not load(classes).simulated


def test_a_box_labels_the_kernels_whose_centroid_it_holds(classes):
    places = [kernel.place for kernel in find_kernels(open_capture(classes / "good"))]
    spots = [[round(p.centroid_line)] * 2 + [round(p.centroid_sample)] * 2 for p in places]
    corner = [places[3].first_line] * 2 + [places[3].first_sample] * 2
    labelled = [(spots[0], "a"), (spots[1], "b"), (spots[2], "a"), (spots[2], "b"), (corner, "a")]
    rows = [["good/tray1", *box, label] for box, label in labelled]
    data = load(write_boxes(classes / "boxes.csv", *rows))
    assert [example.label for example in data.examples] == ["a", "b"]
    assert data.left_out == {"in boxes that disagree": 1, "in no box": 9}
    whole = load(classes).examples
    np.testing.assert_array_equal(data.examples[1].cube, whole[1].cube)


def test_cut_and_saturated_kernels_are_left_out_and_counted(tmp_path):
    scene = replace(SCENE, empty_lines=0, glint_rate=1, load=300, touching_rate=0)
    write_scene(tmp_path / "scan", scene, 200)
    data = load(write_boxes(tmp_path / "boxes.csv", ["scan", 0, 199, 0, 319, "good"]))
    found = list(find_kernels(open_capture(tmp_path / "scan")))
    assert data.left_out["incomplete"] == sum(kernel.flaw is not None for kernel in found) > 0
    assert data.left_out["saturated"] > 0
    assert len(data.examples) + data.left_out.total() == len(found)


def test_unlabelled_captures_are_added_but_not_from_another_camera(classes, tmp_path):
    data = with_unlabelled(load(classes), classes / "stale")
    assert (len(data.examples), [each.label for each in data.unlabelled]) == (17, [""] * 5)
    write_scene(tmp_path / "other", replace(SCENE, camera="fx17"), 140)
    with pytest.raises(TrainingError, match=r"other has 224 bands.*cameras are mixed"):
        with_unlabelled(data, tmp_path / "other")


def test_an_empty_class_is_named(classes):
    (classes / "mouldy").mkdir()
    with pytest.raises(TrainingError, match="mouldy is a class with no capture"):
        load(classes)
    write_scene(classes / "mouldy" / "bare", replace(SCENE, load=0), 140)
    with pytest.raises(TrainingError, match="mouldy: no whole, unsaturated kernel"):
        load(classes)


def test_a_box_that_is_all_of_its_class_and_holds_nothing_is_named(classes):
    rows = ["good", 0, 999, 0, 319, "good"], ["stale", 0, 2, 0, 2, "stale"]
    with pytest.raises(TrainingError, match=r"boxes.csv, line 3: no whole.*'stale'"):
        load(write_boxes(classes / "boxes.csv", *rows))


def test_mixed_cameras_are_named(classes):
    write_scene(classes / "stale" / "other", replace(SCENE, camera="fx17"), 8)
    with pytest.raises(TrainingError, match=r"other.hdr has 224 bands.*tray1.hdr has 256 bands"):
        load(classes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("label,1000,1100\ngood,0.1,0.2\nbad,nan,0.2\n", "line 3"),
        ("label,1000,1100\ngood,0.1,0.2\nbad,1e300,0.2\n", "line 3"),
        ("object,1000,1100\na,0.1,0.2\n", "no labelled row"),
    ],
)
def test_an_unusable_table_is_named(tmp_path, content, cause):
    (tmp_path / "lab.csv").write_text(content)
    with pytest.raises(BeltsortError, match=f"lab.csv.*{cause}"):
        load(tmp_path / "lab.csv")


@pytest.mark.parametrize(("scale", "units"), [(1, "reflectance"), (100, "other"), (-1, "other")])
def test_a_table_s_units_are_told_by_its_values(tmp_path, scale, units):
    data = load(made_up.write_table(tmp_path / "lab.csv", scale, good=3, bad=2))
    assert (data.input_units, data.simulated, len(data.examples)) == (units, False, 5)
    assert data.examples[0].cube.shape[1:] == (1, 40)


@pytest.mark.parametrize(
    ("noisy", "kept"),
    [([], (0, 40)), ([0, 1, 2, 3, 4, 38, 39], (5, 37)), ([20, 21], (0, 40))],
)
def test_noisy_bands_are_trimmed_from_the_ends_only(noisy, kept):
    rng = np.random.default_rng(0)
    data = made_up.kernels(good=60, bad=60)
    for example in data.examples:
        example.cube[..., noisy] += rng.normal(0, 0.05, (*example.mask.shape, len(noisy)))
    bands = quiet_bands(data)
    assert (bands.start, bands.stop) == pytest.approx(kept, abs=2 if noisy[:1] == [0] else 0)
    assert bands.start >= kept[0]
