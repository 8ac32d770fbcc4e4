import numpy as np
import pytest

from tests.daemon.inspection.desk import Desk, product
from tests.pipeline.scenes import FULL_SCALE


def test_nothing_is_copied_unless_somebody_watches(tmp_path):
    desk = Desk(tmp_path, None).start()
    raw, strip = product(64).raw(), desk.inspection.strip
    desk.lines(raw[:16])
    assert strip(wanted=True) is None
    desk.lines(raw[16:32])
    [(first_line, rows)] = strip(wanted=False).runs
    assert (first_line, len(rows)) == (16, 16)
    desk.lines(raw[32:])
    assert strip(wanted=True) is None


@pytest.mark.parametrize("references", [True, False])
def test_a_line_without_a_model_shows_reflectance_or_else_raw_counts(tmp_path, references):
    desk, scene = Desk(tmp_path, None).start(references=references), product(120)
    desk.inspection.strip(wanted=True)
    desk.lines(raw := scene.raw())
    strip = desk.inspection.strip(wanted=True)
    [(_, rows)] = strip.runs
    levels = scene.reflectance if references else raw.transpose(0, 2, 1) / FULL_SCALE
    assert strip.calibrated == references
    assert (
        abs(strip.false_colour(rows) - 255 * np.sqrt(levels[..., strip.thinning.bands])).mean() < 3
    )
    assert {line for lines in strip.unseen for line in lines} == set(range(120))


def test_a_wide_camera_is_thinned_evenly_whatever_its_blocks_and_gaps(tmp_path):
    desk = Desk(tmp_path, None).start(samples=1000)
    desk.inspection.strip(wanted=True)
    raw = product(40, samples=1000).raw()
    desk.lines(raw[:20], block=2)
    desk.skip(5)
    desk.lines(raw[25:], block=7)
    strip = desk.inspection.strip(wanted=True)
    kept = raw[:, strip.thinning.bands, ::3]
    assert [first_line for first_line, _ in strip.runs] == [0, 27]
    assert np.array_equal(strip.runs[0][1], kept[:20:3])
    assert np.array_equal(strip.runs[1][1], kept[27::3])
