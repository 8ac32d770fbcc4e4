import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from beltsort.errors import ConfigError
from beltsort.simulator.belt import Belt
from beltsort.simulator.outline import VARIANTS, foreign_outline, kernel_outline
from beltsort.simulator.profiles import PROFILES
from beltsort.simulator.scene import Scene

CROWDED = Scene(load=330, touching_rate=0.8, foreign_rate=0.1, empty_lines=0)
COFFEE = Scene(product="coffee", load=1500, empty_lines=0)
EIGHT_WAYS = np.ones((3, 3))


def drawn(scene, lines):
    """The pieces that lie wholly in the first `lines`, and a picture of their masks."""
    pieces = [
        piece
        for piece in Belt(scene).pieces(0, lines - 1)
        if piece.truth.first_line >= 0 and piece.truth.last_line < lines
    ]
    covered = np.zeros((lines, PROFILES[scene.camera].samples), bool)
    for piece in pieces:
        covered[box(piece.truth)] |= piece.mask
    return pieces, covered


def box(truth):
    return np.s_[truth.first_line : truth.last_line + 1, truth.first_sample : truth.last_sample + 1]


def test_the_default_scene_is_the_reference_load():
    truths = Belt(Scene()).objects(1000, 101_000)
    labels = Counter(truth.label for truth in truths)
    assert len(truths) == pytest.approx(15_000, rel=0.025)
    assert np.median([truth.area_px for truth in truths]) == pytest.approx(1000, rel=0.05)
    assert np.mean([truth.touching for truth in truths]) == pytest.approx(0.1, abs=0.012)
    for label, share in (("patch", 0.02), ("stale", 0.02), ("foreign", 0.01)):
        assert labels[label] / len(truths) == pytest.approx(share, rel=0.25)
    assert all(truth.bad == (truth.label != "good") for truth in truths)
    assert len({truth.id for truth in truths}) == len(truths)


def test_objects_do_not_depend_on_what_was_asked_before():
    whole = Belt(CROWDED).objects(0, 9999)
    belt = Belt(CROWDED)
    for first in np.random.default_rng(0).permutation(range(0, 10_000, 50)).tolist():
        overlapping = [t for t in whole if t.first_line <= first + 1 and t.last_line >= first]
        assert belt.objects(first, first + 1) == overlapping


def test_another_process_sees_the_same_belt_without_importing_numba():
    program = """if True:
        import sys
        from beltsort.simulator.belt import Belt
        from beltsort.simulator.scene import Scene
        print(Belt(Scene(seed=3)).objects(10**12, 10**12 + 200), "numba" in sys.modules)"""
    truths = Belt(Scene(seed=3)).objects(10**12, 10**12 + 200)
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert len(truths) > 10
    assert printed == f"{truths} False\n"
    assert truths != Belt(Scene(seed=4)).objects(10**12, 10**12 + 200)


@pytest.mark.parametrize(
    "scene",
    [Scene(), CROWDED, COFFEE, replace(CROWDED, camera="n17e", product="herbs", load=10_000)],
)
def test_touching_objects_are_in_contact_and_all_others_are_three_pixels_apart(scene):
    pieces, covered = drawn(scene, 6000)
    in_contact, _ = ndimage.label(covered, EIGHT_WAYS)
    # Growing each by one pixel joins those with fewer than three between them.
    near, _ = ndimage.label(ndimage.maximum_filter(covered, 3), EIGHT_WAYS)
    for groups in (in_contact, near):
        group_of = [groups[box(piece.truth)][piece.mask].max() for piece in pieces]
        sizes = Counter(group_of)
        assert set(sizes.values()) == {1, 2, 3}
        for piece, group in zip(pieces, group_of, strict=True):
            if 100 < piece.truth.first_line < 5800:
                assert (sizes[group] > 1) == piece.truth.touching
    assert not covered[:, [0, -1]].any()


def test_the_truth_describes_the_mask():
    for piece in Belt(CROWDED).pieces(0, 500):
        truth = piece.truth
        pixels = np.argwhere(piece.mask) + np.array([truth.first_line, truth.first_sample])
        assert len(pixels) == truth.area_px
        assert tuple(pixels.min(axis=0)) == (truth.first_line, truth.first_sample)
        assert tuple(pixels.max(axis=0)) == (truth.last_line, truth.last_sample)
        assert pixels.mean(axis=0) == pytest.approx([truth.centroid_line, truth.centroid_sample])


@pytest.mark.parametrize("camera", PROFILES)
def test_every_outline_is_in_one_piece(camera):
    pixel_mm = PROFILES[camera].pixel_mm
    for variant in range(VARIANTS):
        kernels = [kernel_outline(p, pixel_mm, variant) for p in ("almonds", "coffee", "herbs")]
        for outline in (*kernels, foreign_outline(pixel_mm, variant)):
            assert ndimage.label(outline.mask, EIGHT_WAYS)[1] == 1


@pytest.mark.parametrize(("scene", "cover"), [(CROWDED, 0.45), (COFFEE, 0.35)])
def test_a_heavy_load_is_met_with_no_bare_line(scene, cover):
    pieces, covered = drawn(scene, 10_000)
    assert len(pieces) == pytest.approx(10 * scene.load, rel=0.06)
    assert covered.mean() > cover
    assert covered[100:-100].any(axis=1).all()


def test_the_belt_starts_bare_unless_asked_to_start_covered():
    assert not Belt(Scene(load=1000)).objects(0, 128)
    assert Belt(Scene(load=1000)).objects(0, 135)
    assert sum(truth.first_line < 0 for truth in Belt(CROWDED).objects(0, 0)) > 5
    assert not Belt(Scene(load=0)).objects(0, 10_000)


@pytest.mark.parametrize("count", [0, 1, 700])
def test_a_tray_holds_just_its_count_of_one_class(count):
    belt = Belt(Scene(only="stale", count=count))
    truths = belt.objects(0, 20_000)
    assert [truth.label for truth in truths] == ["stale"] * count
    assert belt.last_line == max((truth.last_line for truth in truths), default=0)


def test_a_patch_covers_4_to_20_percent_of_its_kernel():
    pieces = Belt(Scene(defect_rate=0.9)).pieces(0, 4000)
    shares = [p.patch.sum() / p.truth.area_px for p in pieces if p.truth.label == "patch"]
    assert (min(shares), max(shares)) == pytest.approx((0.04, 0.2), abs=0.004)
    assert not any((piece.patch & ~piece.mask).any() for piece in pieces)
    assert not any(piece.patch.any() for piece in pieces if piece.truth.label != "patch")


def test_foreign_objects_run_from_crumbs_to_a_kernels_size_and_some_touch():
    foreign = [t for t in Belt(Scene(foreign_rate=0.2)).objects(0, 10_000) if t.label == "foreign"]
    assert max(truth.area_px for truth in foreign) > 1000
    assert any(truth.touching and truth.area_px < 100 for truth in foreign)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"camera": "fx10"}, "no camera 'fx10'; choose from fx17, n17e"),
        ({"only": "bad"}, "no label 'bad'; choose from good, patch, stale, foreign"),
        ({"load": float("nan")}, "load is nan; give 0 to 10000"),
        ({"seed": -1}, "seed is -1"),
        ({"touching_rate": 10}, "touching_rate is 10; give 0 to 1"),
        ({"load": 0, "count": 5}, "too low to count"),
    ],
)
def test_an_impossible_scene_is_refused(settings, complaint):
    with pytest.raises(ConfigError, match=complaint):
        Scene(**settings)
