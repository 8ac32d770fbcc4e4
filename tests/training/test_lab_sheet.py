import csv
import json
import math
import shutil

import cv2
import pytest

from beltsort.captures.tables import read_table, read_values
from beltsort.captures.tables.lab_sheet import tray_order
from beltsort.errors import BeltsortError, TableError
from beltsort.model.folder import read_card
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene
from beltsort.verdict import Place
from beltsort_training.data.grading import make_grading, read_grades
from beltsort_training.data.loading import load

BELOW_ALL = (-math.inf, -math.inf)


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    scene = Scene(camera="n17e", defect_rate=0.5, foreign_rate=0, glint_rate=0, touching_rate=0.5)
    folder = tmp_path_factory.mktemp("lab") / "=tray"
    write_scene(folder, Scene(**vars(scene) | {"count": 70}), 700)
    return folder


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with path.open("w", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)


def centroid(row):
    return float(row["centroid_line"]), float(row["centroid_sample"])


def values_in(tmp_path, *cells):
    lines = ["value;1000;1100", *(f"{cell};1;1" for cell in cells)]
    (tmp_path / "lab.csv").write_text("\n".join(lines))
    return read_table(tmp_path / "lab.csv")


def test_a_filled_sheet_trains_a_graded_model(beltsort, scan, tmp_path):
    sheet = scan.parent / "lab.csv"
    beltsort("inspect", scan, "--sheet", sheet)
    rows, truths = read(sheet), read(scan / "truth.csv")
    assert [row["kernel"] for row in rows] == [str(number) for number in range(1, len(rows) + 1)]
    assert rows[0]["capture"].startswith("./=tray")
    assert cv2.imread(str(sheet.with_suffix(".png"))).shape[1] == 640
    results = {"good": "<LOD", "patch": "250", "stale": "1000"}
    for number, row in enumerate(rows[3:]):
        truth = min(truths, key=lambda truth: math.dist(centroid(truth), centroid(row)))
        pool = f"{truth['label']} {number // 8}"
        row |= {"value": results[truth["label"]], "group": pool}
    write(sheet, rows)

    data = load(sheet, grading=make_grading([20]))
    assert (len(data.examples), len(data.unlabelled), data.left_out) == (len(rows) - 3, 3, {})
    options = "--cuts", "20,500", "--accept", "below-20", "--out", tmp_path / "model"
    printed = beltsort("train", sheet, *options).stdout
    assert "split by group" in printed
    assert "At 250, of " in printed
    card = read_card(tmp_path / "model")
    assert card.classes == ("20-to-500", "below-20", "from-500")
    assert card.scores["metrics"]["balanced_accuracy"]["value"] > 0.8
    again = beltsort("evaluate", sheet, "--model", tmp_path / "model", "--format", "json").stdout
    assert list(json.loads(again)["levels"]) == ["250", "1000"]


def test_a_sheet_names_references_that_were_given(beltsort, scan, tmp_path):
    shutil.copytree(scan / "capture", tmp_path / "scan")
    for kind in ("white", "dark"):
        (tmp_path / kind).mkdir()
        for path in (tmp_path / "scan").glob(f"{kind.upper()}REF*"):
            path.rename(tmp_path / kind / f"a{path.suffix}")
    references = "--white", tmp_path / "white/a.hdr", "--dark", tmp_path / "dark/a.hdr"
    beltsort("inspect", tmp_path / "scan", *references, "--sheet", tmp_path / "lab.csv")
    write(tmp_path / "lab.csv", [row | {"label": "good"} for row in read(tmp_path / "lab.csv")])
    assert len(load(tmp_path / "lab.csv").examples) == len(read(tmp_path / "lab.csv"))


@pytest.mark.parametrize("name", ["lab.csv", "lab.png"])
def test_a_sheet_or_its_picture_is_never_replaced(beltsort, scan, tmp_path, name):
    (tmp_path / name).write_text("results")
    with pytest.raises(TableError, match=f"{name}: it exists already"):
        beltsort("inspect", scan, "--sheet", tmp_path / "lab.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["results"]


def test_a_skewed_tray_is_numbered_as_one_reads():
    places = [
        Place(
            first_line=top, last_line=top + 29, first_sample=left, last_sample=left + 19,
            centroid_line=top + 15, centroid_sample=left + 10, area_px=500,
        )
        for row in range(3)
        for column in range(8)
        for top, left in [(30 + 45 * row - 3 * column, 40 * column)]
    ]  # fmt: skip
    assert tray_order(places) == list(range(24))


@pytest.mark.parametrize(
    ("cell", "span"),
    [
        *((text, BELOW_ALL) for text in ("<LOD", "< lod", "<LOQ", "n.d.", "ND", "Not detected")),
        ("2,5", (2.5, 2.5)),
        ("<0,5", (-math.inf, 0.5)),
        ("<LOD (0.5)", (-math.inf, 0.5)),
        ("> 100", (100, math.inf)),
    ],
)
def test_values_are_read_as_laboratories_write_them(tmp_path, cell, span):
    assert read_values(values_in(tmp_path, cell, "")) == {2: pytest.approx(span)}


def test_a_value_at_a_cut_takes_the_grade_above_and_one_below_it_the_grade_below(tmp_path):
    table = values_in(tmp_path, "<LOD", "<4", "3.9", "4", "20", ">20")
    graded = read_grades(table, make_grading([4, 20], ["Low", "mid", "high"]))
    assert [each.label for each in graded.values()] == ["low"] * 3 + ["mid", "high", "high"]


@pytest.mark.parametrize("cell", ["<5", ">3", "n/a", "12 ppb", "1,250", "nan"])
def test_a_value_that_settles_no_grade_is_named(tmp_path, cell):
    with pytest.raises(BeltsortError, match=r"lab.csv, line 3"):
        read_grades(values_in(tmp_path, "1", cell), make_grading([4]))
