"""Reading a scan's lines, and refusing those that cannot be read without a guess."""

import mmap
import subprocess
import sys
import weakref

import numpy as np
import pytest

from beltsort.captures import cube
from beltsort.captures.capture import open_capture
from beltsort.errors import CaptureError
from tests.captures.envi import AXES, WAVELENGTHS_NM, Encoding, all_lines, flat, write_flat_capture

RAMP = np.arange(300, 300 + 23 * 5 * 4).reshape(23, 5, 4)


@pytest.mark.parametrize("interleave", AXES)
@pytest.mark.parametrize("block", [1, 3, 5, 64])
def test_blocks_hold_every_line_once_across_windows(tmp_path, monkeypatch, interleave, block):
    monkeypatch.setattr(cube, "WINDOW_BYTES", 7 * 5 * 4 * 2)
    header = write_flat_capture(tmp_path, RAMP, encoding=Encoding(interleave=interleave, offset=3))
    blocks = list(open_capture(header).blocks(block))
    assert all(len(lines) == block for lines in blocks[:-1])
    assert all(lines.flags.c_contiguous and lines.flags.aligned for lines in blocks)
    np.testing.assert_array_equal(np.concatenate(blocks), RAMP)


def test_native_lines_are_mapped_and_the_mapping_goes_with_them(tmp_path):
    (block,) = open_capture(write_flat_capture(tmp_path)).blocks(8)
    owner = block
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner, mmap.mmap)
    mapping = weakref.ref(owner)
    del block, owner
    assert mapping() is None


@pytest.mark.parametrize(
    ("stored", "given"), [("u1", "u2"), ("i2", "u2"), ("u2", "u2"), ("i4", "f4"), ("f8", "f4")]
)
def test_counts_come_as_uint16_where_nothing_is_lost(tmp_path, stored, given):
    header = write_flat_capture(tmp_path, 250, encoding=Encoding(stored, big_endian=True))
    assert all_lines(open_capture(header)).dtype == np.dtype(given)


def test_one_negative_count_anywhere_makes_every_block_float(tmp_path):
    raw = flat(600, lines=100)
    raw[51, 2, 3] = -7
    capture = open_capture(write_flat_capture(tmp_path, raw, encoding=Encoding("i2")))
    assert {block.dtype.name for block in capture.blocks(10)} == {"float32"}
    assert all_lines(capture)[51, 2, 3] == -7


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e300, -9999])
def test_a_value_that_was_not_measured_reads_as_saturated(tmp_path, value):
    raw = flat(600)
    raw[1, 2, 3] = value
    header = write_flat_capture(tmp_path, raw, encoding=Encoding("f8"), data_ignore_value=-9999)
    expected = np.where(raw == 600, 600, np.inf)
    np.testing.assert_array_equal(all_lines(open_capture(header)), expected)


def test_a_masked_background_is_refused_with_its_mend(tmp_path):
    raw = flat(600)
    raw[..., :2] = 0
    with pytest.raises(CaptureError, match=r"50% of its pixels hold no data.* fill it with 0"):
        open_capture(write_flat_capture(tmp_path, raw, data_ignore_value=0))


def test_bands_marked_bad_are_left_out_of_scan_and_references(tmp_path):
    white = flat(1000) + np.arange(5)[:, None]
    capture = open_capture(write_flat_capture(tmp_path, RAMP, white=white, bbl="{0,1,1,0,1}"))
    assert capture.wavelengths_nm == (1100.25, 1300.0, 1700.5)
    assert capture.white[:, 0].tolist() == [1001, 1002, 1004]
    np.testing.assert_array_equal(all_lines(capture), RAMP[:, [1, 2, 4]])


def test_wavelengths_may_stand_in_the_band_names(tmp_path):
    names = ", ".join(f"{nm} Nanometers" for nm in WAVELENGTHS_NM)
    header = write_flat_capture(tmp_path, wavelength=None, band_names=f"{{{names}}}")
    assert open_capture(header).wavelengths_nm == WAVELENGTHS_NM


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"lines": 4}, "too short. It has 120 bytes"),
        ({"lines": 10**14}, "too short"),
        ({"data_type": 1}, "too long"),
        ({"lines": 0}, "`lines = 0` is not a whole number"),
        ({"lines": "3.000"}, "not a whole number"),
        ({"samples": None}, "`samples` is missing"),
        ({"SAMPLES": 5}, "`samples` is given twice"),
        ({"samples": 16_385}, "over the limit"),
        ({"samples": 4096, "bands": 4096}, "over the limit"),
        ({"data_type": 6}, "no integer or real type"),
        ({"byte_order": 2}, "byte order"),
        ({"interleave": None}, "must be bil, bip or bsq"),
        ({"file_compression": 1}, "`file compression` is not supported"),
        ({"data_gain_values": "{1, 1, 2, 1, 1}"}, "`data gain values` is not supported"),
        ({"wavelength": "{950, 1100, 1300, 1450}"}, "4 wavelengths but `bands = 5`"),
        ({"wavelength": "{950, 1100, nan, 1450, 1700}"}, "not a list of numbers"),
        ({"wavelength": "{950, 1100, 1100, 1450, 1700}"}, "two bands have the wavelength 1100"),
        ({"wavelength": "{0, 1100, 1300, 1450, 1700}"}, "run from 0 to 1700"),
        ({"wavelength": "{1, 2, 3, 4, 5}"}, "numbers its bands"),
        ({"wavelength": "{950, 1100"}, "never close"),
        ({"wavelength": None, "band_names": "{1, 2, 3, 4, 5}"}, "gives no wavelengths"),
        ({"wavelength_units": "Wavenumber"}, "wavenumbers"),
        ({"wavelength_units": "GHz"}, "GHz` is not supported"),
        ({"bbl": "{1, 1}"}, "`bbl` must mark each"),
        ({"comment": "x" * (1 << 20)}, "over the limit of 1 MB"),
    ],
)
def test_a_header_that_cannot_be_trusted_is_refused_with_the_cause(tmp_path, fields, cause):
    with pytest.raises(CaptureError, match=rf"tray\.(hdr|raw): .*{cause}"):
        open_capture(write_flat_capture(tmp_path, **fields))


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_a_missing_byte_order_is_little_endian_only_if_the_data_agree(tmp_path, dtype):
    raw = np.random.default_rng(0).normal(600, 20, (3, 5, 40)).round()
    levels = {"dark": flat(200, samples=40), "white": flat(1000, samples=40), "byte_order": None}
    little = write_flat_capture(tmp_path / "a", raw, encoding=Encoding(dtype), **levels)
    big = write_flat_capture(tmp_path / "b", raw, encoding=Encoding(dtype, "bil", True), **levels)
    np.testing.assert_array_equal(all_lines(open_capture(little)), raw)
    with pytest.raises(CaptureError, match="`byte order` is missing"):
        open_capture(big)


def test_part_of_a_line_after_the_last_is_ignored(tmp_path):
    header = write_flat_capture(tmp_path, RAMP)
    with header.with_suffix(".raw").open("ab") as file:
        file.write(bytes(39))
    np.testing.assert_array_equal(all_lines(open_capture(header)), RAMP)


def test_a_file_cut_short_after_opening_is_refused(tmp_path):
    capture = open_capture(write_flat_capture(tmp_path))
    capture.path.with_suffix(".raw").write_bytes(b"")
    with pytest.raises(CaptureError, match="too short"):
        all_lines(capture)


def test_reading_files_imports_nothing_heavy():
    code = "import sys, beltsort.captures.capture, beltsort.captures.tables; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"pandas", "scipy", "python_calamine", "numba"}.isdisjoint(loaded)
