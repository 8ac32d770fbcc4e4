import numpy as np
import pytest

from beltsort.acquisition.genicam.layout import Layout
from beltsort.errors import CaptureError
from tests.acquisition.genicam.rig import write_header


def test_mono12packed_has_the_gige_vision_bit_order(tmp_path):
    layout = Layout.read(write_header(tmp_path, samples=2, bands=1), "Mono12Packed")
    assert layout.unpack(bytes([0xAB, 0xFC, 0xDE])).tolist() == [[[0xABC, 0xDEF]]]


@pytest.mark.parametrize("pixel_format", ["Mono12Packed", "Mono12", "Mono16"])
def test_every_count_survives_and_bands_marked_bad_are_left_out(tmp_path, pixel_format):
    counts = np.random.default_rng(0).permuted(np.tile(np.arange(4096), (3, 1)), axis=1)
    first, second = counts[:, ::2], counts[:, 1::2]
    packed = np.dstack([first // 16, second % 16 * 16 + first % 16, second // 16]).astype("u1")
    frame = (packed if pixel_format == "Mono12Packed" else counts.astype("<u2")).tobytes()
    layout = Layout.read(write_header(tmp_path, 4096, 3, "bbl = {1, 0, 1}"), pixel_format)

    line = layout.unpack(frame)

    assert layout.frame_bytes == len(frame)
    assert layout.wavelengths_nm == (940, 947)
    assert line.dtype == np.uint16
    assert line.flags.c_contiguous
    np.testing.assert_array_equal(line, counts[None, [0, 2]])


def test_a_real_fx17_header_gives_its_frame(samples):
    layout = Layout.read(samples / "envi-headers/specim-fx17-cube-scan.hdr", "Mono12Packed")
    assert (layout.samples, layout.rows, layout.frame_bytes) == (640, 224, 215_040)
    assert layout.wavelengths_nm[::223] == pytest.approx((935.61, 1720.23))


def test_an_odd_width_cannot_be_packed(tmp_path):
    with pytest.raises(CaptureError, match="even number of `samples`"):
        Layout.read(write_header(tmp_path, samples=63), "Mono12Packed")
