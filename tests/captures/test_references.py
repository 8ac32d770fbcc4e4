"""From stored values to reflectance."""

import numpy as np
import pytest

from beltsort.captures.capture import open_capture
from beltsort.errors import CaptureError
from tests.captures.envi import Encoding, flat, reflectance, write_cube, write_flat_capture

FLOAT = Encoding("f4")


def replace(header, role, lines, *args, **fields):
    return write_cube(header.with_name(f"{role}REF_{header.name}"), lines, *args, **fields)


@pytest.mark.parametrize(("raw", "expected"), [(600, 0.5), (100, -0.125), (1400, 1.5)])
def test_reflectance_is_raw_less_dark_over_white_less_dark(tmp_path, raw, expected):
    assert (reflectance(open_capture(write_flat_capture(tmp_path, raw))) == expected).all()


def test_hundreds_of_reference_lines_are_averaged_without_overflow(tmp_path):
    white = flat(60_000, lines=400)
    white[::2] = 60_001
    capture = open_capture(write_flat_capture(tmp_path, white=white, dark=flat(200, lines=1)))
    assert (capture.white == 60_000.5).all()


def test_a_reference_is_averaged_over_its_numbers_and_an_element_with_none_is_dead(tmp_path):
    white = flat(1000)
    white[0, 1, 1] = white[:, 2, 2] = np.nan
    header = write_flat_capture(tmp_path)
    replace(header, "WHITE", white, FLOAT)
    capture = open_capture(header)
    assert capture.white[1, 1] == 1000
    assert capture.white[2, 2] == capture.dark[2, 2]


@pytest.mark.parametrize(("key", "white_ms", "white"), [("tint", 1, 400), ("shutter", 8, 1800)])
def test_a_white_at_another_exposure_scales_its_light_but_not_the_dark_level(
    tmp_path, key, white_ms, white
):
    header = write_flat_capture(tmp_path, **{key: 4})
    replace(header, "WHITE", flat(white), **{key: white_ms})
    assert (reflectance(open_capture(header)) == 0.5).all()


def test_a_dark_taken_for_the_white_is_used_for_it(tmp_path):
    header = write_flat_capture(tmp_path, tint=4)
    replace(header, "WHITE", flat(350), tint=1)
    replace(header, "WHITEDARK", flat(150), tint=1)
    assert (reflectance(open_capture(tmp_path)) == 0.5).all()


def test_each_of_two_sensors_has_its_own_exposure(tmp_path):
    sensors = {"vimg1": "{1, 2}", "vimg2": "{3, 5}", "tint1": 20}
    header = write_flat_capture(tmp_path, tint2=8, **sensors)
    replace(header, "WHITE", flat(1000), tint2=4, **sensors)
    assert open_capture(header).white[:, 0].tolist() == [1000, 1000, 1800, 1800, 1800]


def test_a_saturated_white_element_stays_at_full_scale_when_scaled(tmp_path):
    white = flat(1800)
    white[:, 0, 0] = 4095
    header = write_flat_capture(tmp_path, tint=4)
    replace(header, "WHITE", white, tint=8)
    assert open_capture(header).white[0, :2].tolist() == [4095, 1000]


@pytest.mark.parametrize(
    ("dtype", "raw", "white", "fields", "full_scale"),
    [
        ("u1", 90, 240, {}, 255),
        ("f4", 90, 240, {}, 255),
        ("u2", 600, 1000, {}, 4095),
        ("u2", 600, 9000, {}, 16383),
        ("u2", 5001, 3000, {}, 16383),
        ("u2", 601, 50_000, {}, 65535),
        ("u2", 601 * 16, 3001 * 16, {}, 65520),
        ("i2", 601, 30_000, {}, 32767),
        ("u2", 600, 1000, {"ceiling": 1023}, 1023),
        ("f4", 20.5, 40, {}, np.inf),
    ],
)
def test_full_scale_is_the_shallowest_depth_that_fits(
    tmp_path, dtype, raw, white, fields, full_scale
):
    header = write_flat_capture(tmp_path, raw, 1, white, Encoding(dtype), **fields)
    assert open_capture(header).full_scale == full_scale


def test_a_stray_huge_value_does_not_hide_saturation(tmp_path):
    raw, dark, white = (flat(level, samples=100) for level in (600, 200, 1000))
    raw[:, -1, :2] = white[:, -1, :2] = 60_000
    assert open_capture(write_flat_capture(tmp_path, raw, dark, white)).full_scale == 4095


@pytest.mark.parametrize("beside_references", [False, True])
@pytest.mark.parametrize(
    ("dtype", "value", "factor"), [("f4", 0.5, None), ("f4", 50, 100), ("u2", 5000, "10000.0")]
)
def test_a_reflectance_scan_is_not_calibrated_again(
    tmp_path, beside_references, dtype, value, factor
):
    if beside_references:
        write_flat_capture(tmp_path)
    header = tmp_path / "capture" / "tray.hdr"
    write_cube(header, flat(value), Encoding(dtype), reflectance_scale_factor=factor)
    capture = open_capture(header)
    assert (reflectance(capture) == 0.5).all()
    assert capture.full_scale == np.inf


def test_cubert_s_plot_title_gives_the_scale_of_its_reflectance(tmp_path):
    titles = "{wavelength [um]!N, reflectance [%*100]}"
    header = write_cube(tmp_path / "tray.hdr", flat(5000), z_plot_titles=titles)
    assert (reflectance(open_capture(header)) == 0.5).all()


def test_counts_scaled_to_one_are_calibrated_by_references_scaled_alike(tmp_path):
    header = write_cube(tmp_path / "tray.hdr", flat(0.375), FLOAT)
    replace(header, "WHITE", flat(0.625), FLOAT)
    replace(header, "DARK", flat(0.125), FLOAT)
    assert (reflectance(open_capture(header)) == 0.5).all()


@pytest.mark.parametrize("fields", [{"ceiling": 4095, "factor": 4095}, {"factor": 1}])
def test_a_scale_factor_on_raw_counts_does_not_make_them_reflectance(tmp_path, fields):
    header = write_flat_capture(
        tmp_path, ceiling=fields.get("ceiling"), reflectance_scale_factor=fields["factor"]
    )
    assert (reflectance(open_capture(header)) == 0.5).all()


def test_only_an_element_missing_on_every_line_of_reflectance_is_dead(tmp_path):
    lines = flat(0.5, lines=100)
    lines[:, 1, 1:3] = np.nan
    lines[50, 1, 2] = 0.5
    capture = open_capture(write_cube(tmp_path / "tray.hdr", lines, FLOAT))
    assert np.argwhere(capture.white == capture.dark).tolist() == [[1, 1]]


@pytest.mark.parametrize(("value", "encoding"), [(600, Encoding()), (600, FLOAT), (45.5, FLOAT)])
def test_counts_or_percent_without_references_are_refused(tmp_path, value, encoding):
    with pytest.raises(CaptureError, match=r"raw counts .* no white reference"):
        open_capture(write_cube(tmp_path / "tray.hdr", flat(value), encoding))


def test_percent_beside_raw_references_is_refused(tmp_path):
    with pytest.raises(CaptureError, match="far below its dark reference"):
        open_capture(write_flat_capture(tmp_path, 45.5, encoding=FLOAT))


def test_references_given_for_a_reflectance_scan_are_refused(tmp_path):
    header = write_flat_capture(tmp_path, 0.5, encoding=FLOAT)
    with pytest.raises(CaptureError, match="reflectance already"):
        open_capture(header, white=header.with_name("WHITEREF_tray.hdr"))


@pytest.mark.parametrize(
    ("white", "fields", "cause"),
    [
        (flat(100), {}, "swapped"),
        (flat(200), {}, "no brighter"),
        (flat(1000, samples=5), {}, "width of 5 samples .* has 4 samples"),
        (flat(1000)[:, :4], {}, "4 bands, but .* 5 bands"),
        (flat(1000), {"wavelength": "{950.5, 1100, 1303, 1451, 1700.5}"}, "1303 nm .* 1300 nm"),
        (flat(1000), {"gain": 6}, "`gain`"),
    ],
)
def test_a_white_that_does_not_fit_is_refused(tmp_path, white, fields, cause):
    header = write_flat_capture(tmp_path, gain=0)
    replace(header, "WHITE", white, **fields)
    with pytest.raises(CaptureError, match=rf"WHITEREF_tray\.hdr: .*{cause}"):
        open_capture(header)
