import math

import numpy as np
import pytest
import spectral

from beltsort.captures.capture import open_capture
from beltsort.errors import ModelError
from beltsort.model.card import Card
from beltsort.model.session import Model
from beltsort.pipeline.decide import decide
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.offline import judge_capture, judge_cube
from tests.model.graphs import CARD, write_model
from tests.pipeline.scenes import KERNEL, WAVELENGTHS_NM, Painting, centres

BAD = KERNEL[::-1]


def rulings(scene, folder, **card):
    judge = Judge(Model(write_model(folder, **card)), scene.calibration())
    return [(v.decision, v.reason, v.label) for v in map(judge.judge, scene.kernels())]


def test_only_the_model_accepts_and_only_whole_kernels(tmp_path):
    scene = Painting(lines=220)
    scene.oval(80, 40)
    scene.oval(110, 40, spectrum=BAD)
    scene.oval(140, 2)
    scene.oval(170, 40, spectrum=KERNEL * 3)
    assert rulings(scene, tmp_path) == [
        ("accept", "model", "good"),
        ("reject", "model", "bad"),
        ("reject", "incomplete", None),
        ("reject", "saturated", None),
    ]


@pytest.mark.parametrize(("usual_px", "decision"), [(None, "accept"), (300, "reject")])
def test_a_bad_kernel_cannot_hide_in_a_cluster_that_has_no_notches(tmp_path, usual_px, decision):
    scene = Painting()
    inside = scene.oval(100, 40, (36, 8))
    scene.reflectance[inside & (scene.line > 112)] = BAD
    (ruling,) = rulings(scene, tmp_path, finding={"usual_area_px": usual_px})
    assert ruling[0] == decision


def test_a_large_good_object_is_accepted(tmp_path):
    scene = Painting(lines=300, samples=240)
    scene.oval(180, 120, (100, 100))
    assert rulings(scene, tmp_path, finding={"usual_area_px": 300}) == [("accept", "model", "good")]


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ({"input_units": "other"}, "not trained on reflectance"),
        ({"wavelengths_nm": [1000, 1200, 1900]}, "1900"),
        ({"finding": {"wavelengths_nm": [700]}}, "700"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, card, cause):
    with pytest.raises(ModelError, match=cause):
        rulings(Painting(), tmp_path, **card)


def test_a_cube_with_missing_values_is_not_accepted(tmp_path):
    model = Model(write_model(tmp_path))
    cube = np.tile(KERNEL.astype(np.float32), (10, 10, 1))
    assert judge_cube(cube, WAVELENGTHS_NM, model).decision == "accept"
    cube[2:8, 2:8, 5] = np.nan
    assert judge_cube(cube, WAVELENGTHS_NM, model).reason == "saturated"


@pytest.mark.parametrize(
    ("probabilities", "novelty", "ruling"),
    [
        ([0.75, 0.125, 0.125], 0, ("accept", "model", "good", 0.25)),
        ([0.5, 0.25, 0.25], 0, ("reject", "model", "good", 0.5)),
        ([1, 0, 0], 3, ("reject", "foreign", "good", 0)),
        ([1, 0, 0], math.nan, ("reject", "error", None, None)),
        ([math.nan, 0, 0], 0, ("reject", "error", None, None)),
        ([0, 0, 0], 0, ("reject", "error", None, None)),
        ([2, -1, 0], 0, ("reject", "error", None, None)),
    ],
)
def test_the_rejected_classes_add_up_and_nonsense_rejects(probabilities, novelty, ruling):
    changes = {"classes": ["good", "a", "b"], "thresholds": {"novelty": 2}}
    card = Card(**CARD | changes, graph_sha256="0" * 64)
    assert decide(np.array(probabilities, np.float32), novelty, card)[:4] == ruling


def test_a_line_of_missing_values_is_a_gap(tmp_path, caplog):
    scene = Painting()
    scene.oval(90, 40)
    scene.reflectance[90] = np.nan
    spectral.envi.save_image(
        str(tmp_path / "scan.hdr"), scene.reflectance, metadata={"wavelength": WAVELENGTHS_NM}
    )
    verdicts = judge_capture(open_capture(tmp_path), Model(write_model(tmp_path / "model")))
    assert [verdict.reason for verdict in verdicts] == ["incomplete", "incomplete"]
    assert "1 of its lines are black or hold no data, from line 90 on" in caplog.text


def test_a_kernel_mostly_in_dead_columns_is_incomplete(tmp_path):
    scene = Painting()
    scene.oval(90, 40, (12, 8))
    scene.white[:, 37:44] = scene.dark[:, 37:44]
    assert rulings(scene, tmp_path) == [("reject", "incomplete", None)]


def test_what_the_model_takes_for_product_is_not_learned_as_belt(tmp_path):
    scene = Painting(lines=400)
    scene.reflectance[:] = np.linspace(0.08, 0.1, 16)
    scene.reflectance[:256] = KERNEL
    scene.oval(350, 40)
    model = Model(write_model(tmp_path, thresholds={"novelty": 1e9}))
    found = Judge(model, scene.calibration()).finder(max_lines=256).push(0, scene.raw())
    assert found.unseen == [range(256)]
    assert centres(found.kernels) == [(350, 40)]


def test_a_grey_belt_is_learned_even_if_a_weak_model_would_accept_it(tmp_path):
    scene = Painting()
    scene.reflectance[:] = np.linspace(0.95, 0.9, 16)
    scene.oval(100, 40)
    model = Model(write_model(tmp_path, thresholds={"novelty": 1e9}))
    found = Judge(model, scene.calibration()).finder(max_lines=256).push(0, scene.raw())
    assert centres(found.kernels) == [(100, 40)]
