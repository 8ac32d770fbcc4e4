import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_fill_holes

from beltsort.pipeline.finder import STEP_LINES
from beltsort.verdict import Reason
from tests.pipeline.scenes import KERNEL, Painting, centres, find


@pytest.mark.parametrize(
    ("belt", "kernel"),
    [(0.08, KERNEL), (0.95, KERNEL), (0.47, KERNEL), (0.05, 0.025), (0.05, 0.08), (0.0, 0.3)],
    ids=["dark", "bright", "as-bright", "black-on-dark", "dark-on-dark", "masked-out"],
)
def test_a_kernel_is_found_whole_on_any_belt(belt, kernel):
    scene = Painting(belt=belt)
    inside = scene.oval(90, 40, spectrum=kernel)
    (found,) = scene.kernels()
    place = found.place
    assert (place.first_line, place.last_line) == (78, 102)
    assert (place.first_sample, place.last_sample) == (32, 48)
    assert (place.centroid_line, place.centroid_sample, place.area_px) == (90, 40, inside.sum())
    assert found.flaw is None


def test_darker_and_brighter_kernels_share_a_belt():
    scene = Painting(belt=0.4)
    scene.oval(90, 20, spectrum=0.1)
    scene.oval(90, 60, spectrum=0.8)
    assert centres(scene.kernels()) == [(90, 20), (90, 60)]


@pytest.mark.parametrize("noise", [0, 3, 40])
def test_an_empty_belt_holds_nothing(noise):
    assert Painting(lines=600).kernels(noise=noise) == []


@pytest.mark.parametrize("centre", [(2, 40), (157, 40), (90, 3), (90, 93)])
def test_a_kernel_cut_by_the_edge_of_the_scan_is_incomplete(centre):
    scene = Painting()
    scene.oval(*centre)
    scene.oval(40, 70)
    assert sorted(str(k.flaw) for k in scene.kernels()) == ["None", "incomplete"]


def test_only_the_cut_kernel_of_a_cluster_is_incomplete():
    scene = Painting()
    scene.oval(90, 5)
    scene.oval(90, 21)
    assert [k.flaw for k in scene.kernels()] == [Reason.INCOMPLETE, None]


def test_lost_lines_are_unseen_and_the_kernel_they_cut_is_incomplete():
    scene = Painting()
    scene.oval(100, 20)
    scene.oval(130, 60)
    finder, raw = scene.finder(), scene.raw()
    before, after = finder.push(0, raw[:99]), finder.push(102, raw[102:])
    assert before.unseen + after.unseen == [range(99, 102)]
    assert [(k.place.first_line, k.flaw) for k in after.kernels] == [
        (88, Reason.INCOMPLETE),
        (102, Reason.INCOMPLETE),
        (118, None),
    ]


def test_a_gap_while_the_belt_is_being_learned_is_unseen_too():
    scene = Painting()
    scene.oval(40, 20)
    finder, raw = scene.finder(), scene.raw()
    first, second = finder.push(1000, raw[:10]), finder.push(1020, raw[20:])
    assert first == ([], [])
    assert second.unseen == [range(1010, 1020)]
    assert centres(second.kernels) == [(1040, 20)]


def test_the_judged_mark_waits_for_the_belt_and_for_open_kernels():
    scene = Painting()
    scene.oval(100, 20)
    finder, raw = scene.finder(), scene.raw()
    marks = []
    for start, stop in [(0, 30), (30, 80), (80, 105), (105, 120)]:
        finder.push(start, raw[start:stop])
        marks.append((finder.belt_known, finder.judged_line))
    assert marks == [(False, 0), (True, 80), (True, 88), (True, 120)]


@pytest.mark.parametrize("radius", [60, 100])
@pytest.mark.parametrize("line", [0, 102, 300])
def test_a_large_object_is_one_object_and_is_never_taken_for_belt(radius, line):
    scene = Painting(lines=420, samples=240)
    inside = scene.oval(line, 120, (radius, radius))
    (found,) = scene.kernels()
    assert found.place.area_px == inside.sum()
    assert found.flaw is (None if line else Reason.INCOMPLETE)


@pytest.mark.parametrize(("start", "width"), [(0, 30), (70, 30), (70, 96)])
def test_an_object_that_never_ends_is_oversize_all_the_way(start, width):
    scene = Painting(lines=2000)
    left = 48 - width // 2
    scene.reflectance[start:, left : left + width] = KERNEL
    kernels = scene.kernels(max_lines=100)
    assert {k.flaw for k in kernels} == {Reason.OVERSIZE}
    assert sum(k.place.area_px for k in kernels) == (2000 - start) * width
    assert max(sum(len(b.lines) for b in k.blocks) for k in kernels) <= 100 + 2 * STEP_LINES


def test_a_cut_chain_gives_up_its_finished_kernels():
    scene = Painting(lines=260)
    for line in range(80, 220, 24):
        scene.oval(line, 40)
    kernels = scene.kernels(max_lines=85)
    assert centres(k for k in kernels if not k.flaw) == [(n, 40) for n in (80, 104, 128, 176, 200)]
    assert [k.flaw for k in kernels if k.flaw] == [Reason.OVERSIZE] * 2


@pytest.mark.parametrize("brightness", [0.3, 0.6, 2.5])
def test_a_seam_is_belt_and_kernels_on_it_stay_single(brightness):
    scene = Painting(belt=0.15)
    scene.reflectance[98:104] *= brightness
    scene.oval(100, 20)
    scene.oval(100, 60)
    kernels = scene.kernels()
    assert centres(kernels) == [(100, 20), (100, 60)]
    assert [k.flaw for k in kernels] == [None, None]


def test_a_dimmed_lamp_is_no_seam():
    scene = Painting(lines=400, belt=0.15)
    scene.reflectance[100:] *= 0.3
    assert sum(k.place.area_px for k in scene.kernels()) >= 280 * 96


@pytest.mark.parametrize("brightness", [0.8, 1.25])
def test_a_faint_stain_is_belt(brightness):
    scene = Painting(belt=0.3)
    scene.oval(100, 45, (30, 30), 0.3 * brightness)
    scene.oval(100, 50)
    assert centres(scene.kernels()) == [(100, 50)]


def test_a_slow_drift_of_the_belt_is_followed():
    scene = Painting(lines=6000, samples=32, belt=0.3)
    scene.reflectance *= np.linspace(1, 0.6, 6000)[:, None, None]
    scene.oval(5900, 16)
    assert centres(scene.kernels()) == [(5900, 16)]


def test_a_rail_beside_the_belt_is_no_object():
    scene = Painting(lines=400)
    scene.reflectance[:, :10] = 0.7
    scene.oval(50, 40)
    assert centres(scene.kernels()) == [(50, 40)]


def test_an_unevenly_lit_belt_is_still_belt():
    scene = Painting(belt=0.5)
    scene.reflectance *= np.linspace(0.6, 1.4, 96)[:, None]
    scene.oval(90, 40, spectrum=KERNEL / 3)
    assert centres(scene.kernels()) == [(90, 40)]


def test_a_view_full_of_product_is_unseen_until_belt_shows():
    scene = Painting(lines=400)
    heaps = np.random.default_rng(1).uniform(0.2, 0.9, (32, 12, 16))
    scene.reflectance[:256] = heaps.repeat(8, axis=0).repeat(8, axis=1)
    scene.oval(350, 40)
    found = scene.finder().push(0, scene.raw())
    assert found.unseen == [range(256)]
    assert centres(found.kernels) == [(350, 40)]


def test_a_dead_column_neither_splits_a_kernel_nor_makes_one():
    scene = Painting()
    scene.white[:, 40] = scene.dark[:, 40]
    inside = scene.oval(90, 40)
    (found,) = scene.kernels()
    assert found.place.area_px == pytest.approx(inside.sum(), abs=2)


@pytest.mark.parametrize("belt", [0.08, 0.95])
def test_a_fragment_is_found(belt):
    scene = Painting(belt=belt)
    scene.reflectance[90:93, 40:43] = KERNEL
    assert centres(scene.kernels()) == [(91, 41)]


@pytest.mark.parametrize("belt", [0.08, 0.95])
@pytest.mark.parametrize(
    "ovals",
    [
        [(90, 30), (90, 45)],
        [(90, 30), (113, 30)],
        [(90, 30), (104, 42)],
        [(90, 30), (90, 46), (111, 38)],
        [(line, sample) for line in (80, 103, 126) for sample in (20, 35, 50, 65)],
    ],
)
def test_touching_kernels_are_split(belt, ovals):
    scene = Painting(belt=belt)
    for centre in ovals:
        scene.oval(*centre)
    kernels = scene.kernels()
    json.dumps([asdict(kernel.place) for kernel in kernels])  # NumPy's integers would not go.
    found = np.array(centres(kernels))
    assert len(found) == len(ovals)
    assert np.abs(found[:, None] - ovals).sum(axis=2).min(axis=0).max() <= 2


def test_a_fragment_against_a_kernel_is_its_own_object():
    scene = Painting()
    scene.oval(90, 40, (18, 12))
    scene.oval(90, 55, (3.5, 3.5), 0.9)
    assert centres(scene.kernels()) == [(90, 40), (90, 55)]


@pytest.mark.parametrize("belt", [0.08, 0.95])
@pytest.mark.parametrize("crease", [0.5, 0.25])
def test_a_creased_bean_stays_whole(belt, crease):
    scene = Painting(belt=belt)
    inside = scene.oval(90, 40, (16, 11))
    scene.reflectance[inside & (np.abs(scene.sample - 40.5) < 1)] *= crease
    assert len(scene.kernels()) == 1


@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), block=st.integers(1, 90), max_lines=st.integers(10, 120))
def test_blocks_make_no_difference_and_no_pixel_is_handed_out_twice(seed, block, max_lines):
    rng = np.random.default_rng(seed)
    scene = Painting(lines=300, samples=64)
    for _ in range(25):
        scene.oval(
            *rng.uniform(0, (300, 64)), rng.uniform(2, 14, 2), KERNEL * rng.uniform(0.7, 1.3)
        )
    raw = scene.raw()
    whole, cut = find(scene.finder(max_lines), raw), find(scene.finder(max_lines), raw, block)
    assert [(k.place, k.flaw) for k in cut] == [(k.place, k.flaw) for k in whole]
    owners = np.zeros((300, 64), int)
    for kernel in cut:
        line, sample = np.nonzero(kernel.mask)
        owners[line + kernel.place.first_line, sample + kernel.place.first_sample] += 1
    covered = scene.reflectance[..., 0] > 0.1
    assert owners.max() == 1
    assert owners[covered].mean() > 0.99
    assert not owners[~binary_fill_holes(covered)].any()


def test_a_seam_among_the_first_lines_does_not_dull_the_eye():
    scene = Painting(lines=300, belt=0.3)
    scene.reflectance[20:30] *= 2
    scene.oval(200, 40)
    assert centres(scene.kernels()) == [(200, 40)]


def test_a_grey_stone_on_a_seam_is_found():
    scene = Painting()
    scene.reflectance[95:106] /= 2
    scene.oval(100, 40, (4, 4), 0.25)
    assert centres(scene.kernels()) == [(100, 40)]


def test_black_lines_are_unseen_and_the_kernel_they_cut_is_incomplete():
    scene = Painting()
    scene.oval(100, 40)
    scene.reflectance[99:101] = 0
    found = scene.finder().push(0, scene.raw())
    assert found.unseen == [range(99, 100), range(100, 101)]
    assert [kernel.flaw for kernel in found.kernels] == [Reason.INCOMPLETE] * 2


def test_a_kernel_half_under_a_rail_is_incomplete():
    scene = Painting(lines=400)
    scene.oval(100, 10)
    scene.reflectance[:, :10] = 0.7
    assert [kernel.flaw for kernel in scene.kernels()] == [Reason.INCOMPLETE]


def test_uniform_kernels_that_cover_most_of_the_belt_are_not_taken_for_it():
    scene = Painting(lines=288)
    ovals = [(line, sample) for line in range(12, 288, 24) for sample in range(12, 96, 24)]
    for centre in ovals:
        scene.oval(*centre, (10.6, 10.6))
    assert centres(scene.kernels()) == ovals


def test_a_packed_bed_with_a_smooth_outline_is_split():
    scene = Painting(lines=240, samples=160)
    ovals = [(line, sample) for line in range(80, 212, 12) for sample in range(14, 146, 12)]
    for centre in ovals:
        scene.oval(*centre, (6, 6))
    assert len(scene.kernels()) == len(ovals)


def test_a_spot_that_looks_like_belt_belongs_to_its_kernel():
    scene = Painting()
    inside = scene.oval(90, 40, (16, 12))
    scene.oval(92, 41, (3, 3), 0.1)
    (found,) = scene.kernels()
    assert found.place.area_px == inside.sum()


def test_a_rough_belt_is_still_belt():
    scene = Painting(lines=400, belt=0.2)
    scene.reflectance *= (
        np.random.default_rng(0).lognormal(0, 0.15, (200, 48, 1)).repeat(2, 0).repeat(2, 1)
    )
    scene.oval(300, 40)
    assert centres(scene.kernels()) == [(300, 40)]
