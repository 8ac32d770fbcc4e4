import numpy as np
import pytest
from spectral.io import envi

from beltsort.captures.capture import open_capture
from beltsort.captures.writer import write_capture
from beltsort.errors import CaptureError
from tests.captures.envi import WAVELENGTHS_NM, all_lines, flat

LINES = np.random.default_rng(0).integers(200, 1000, (11, 5, 4), np.uint16)


def write(folder, blocks=(LINES[:4], LINES[4:]), **changes):
    settings = {
        "dark": flat(200).astype(np.uint16),
        "white": flat(1000).astype(np.uint16),
        "wavelengths_nm": WAVELENGTHS_NM,
        "line_rate_hz": 670.0,
        "exposure_ms": 1.25,
        "camera": "fx17",
        "simulated": True,
    }
    return write_capture(folder, blocks, **settings | changes)


def test_a_written_capture_reads_back_the_same(tmp_path):
    header = write(tmp_path / "lot 7.1", full_scale=16383)
    capture = open_capture(tmp_path / "lot 7.1")
    assert capture.path == header == tmp_path / "lot 7.1" / "capture" / "lot 7.1.hdr"
    assert (capture.line_rate_hz, capture.exposure_ms, capture.full_scale) == (670, 1.25, 16383)
    assert (capture.wavelengths_nm, capture.simulated) == (WAVELENGTHS_NM, True)
    assert (capture.dark[0, 0], capture.white[0, 0]) == (200, 1000)
    np.testing.assert_array_equal(all_lines(capture), LINES)


def test_spectral_python_reads_a_written_capture(tmp_path):
    image = envi.open(write(tmp_path))
    with image.fid:
        np.testing.assert_array_equal(image.open_memmap(interleave="bil"), LINES)
    assert tuple(image.bands.centers) == WAVELENGTHS_NM


def test_a_camera_s_name_cannot_add_keys(tmp_path):
    capture = open_capture(write(tmp_path, camera="{fx17\nsimulated = true", simulated=False))
    assert not capture.simulated


def test_a_capture_is_never_replaced(tmp_path):
    write(tmp_path)
    with pytest.raises(CaptureError, match="holds a capture already"):
        write(tmp_path, [LINES[:1]])
    assert open_capture(tmp_path).lines == 11


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        ([], "no lines"),
        ([LINES, LINES[..., :3]], "cannot join"),
        ([LINES, LINES / 2], "cannot join"),
    ],
)
def test_a_failed_recording_leaves_nothing_behind(tmp_path, blocks, cause):
    with pytest.raises(CaptureError, match=cause):
        write(tmp_path, blocks)
    assert not list(tmp_path.iterdir())
