"""Telling scans, references and data files apart by name."""

import numpy as np
import pytest

from beltsort.captures.capture import find_captures, open_capture
from beltsort.errors import CaptureError
from tests.captures.envi import Encoding, flat, reflectance, write_cube, write_flat_capture


def write_levels(folder, levels):
    for name, level in levels.items():
        write_cube(folder / f"{name}.hdr", flat(level))


@pytest.mark.parametrize("argument", ["", "capture", "capture/tray.hdr", "capture/tray.raw"])
def test_a_capture_opens_by_folder_header_or_data_file(tmp_path, argument):
    folder = tmp_path / "高光谱 lot [7]"
    header = write_flat_capture(folder)
    capture = open_capture(folder / argument)
    assert (capture.path, capture.name, capture.lines, capture.samples) == (header, "tray", 3, 4)


@pytest.mark.parametrize(
    ("header", "data"),
    [
        ("tray.hdr", "tray"),
        ("tray.hdr", "tray.spe"),
        ("tray.HDR", "TRAY.RAW"),
        ("tray.bil.hdr", "tray.bil"),
        ("tray_9.5ms.hdr", "tray_9.5ms"),
        ("tray_9.5ms.hdr", "tray_9.5ms.dat"),
    ],
)
def test_a_data_file_may_have_any_extension_or_none(tmp_path, header, data):
    write_levels(tmp_path, {"written": 600, "whiteReference": 1000, "darkReference": 200})
    (tmp_path / "written.hdr").rename(tmp_path / header)
    (tmp_path / "written.raw").rename(tmp_path / data)
    for sidecar in ("tray.log", "tray.png", "._tray.hdr"):
        (tmp_path / sidecar).write_text("no cube")
    for argument in (tmp_path, tmp_path / header, tmp_path / data):
        assert (reflectance(open_capture(argument)) == 0.5).all()


@pytest.mark.parametrize(
    ("scan", "white", "dark"),
    [
        ("raw_0", "whiteReference", "darkReference"),
        ("tray", "whiteref_tray", "darkref_tray"),
        ("tray", "Tray White Ref", "trayDarkRef"),
        ("tray", "white", "dark"),
        ("tray", "tray_white", "tray_dark"),
        ("dark", "WHITEREF_dark", "DARKREF_dark"),
        ("white_ref", "WHITEREF_white_ref", "DARKREF_white_ref"),
        ("dark_roast", "white_reference", "dark_current"),
    ],
)
def test_references_are_found_under_their_usual_names(tmp_path, scan, white, dark):
    write_levels(tmp_path, {scan: 600, white: 1000, dark: 200})
    assert find_captures(tmp_path) == [tmp_path / f"{scan}.hdr"]
    assert (reflectance(open_capture(tmp_path)) == 0.5).all()


def test_scans_named_for_a_colour_are_scans(tmp_path):
    write_levels(tmp_path, {"dark_beans": 600, "green_beans": 600, "white_beans": 600})
    assert len(find_captures(tmp_path)) == 3


def test_each_scan_in_a_folder_takes_its_own_references_and_never_another_scan_s(tmp_path):
    write_levels(tmp_path, {"a": 600, "WHITEREF_a": 1000, "DARKREF_a": 200, "c": 600})
    write_levels(tmp_path, {"b": 600, "WHITEREF_b": 2000, "DARKREF_b": 200})
    assert [open_capture(tmp_path / f"{name}.hdr").white[0, 0] for name in "ab"] == [1000, 2000]
    with pytest.raises(CaptureError, match="no white reference"):
        open_capture(tmp_path / "c.hdr")


def test_given_references_win_over_those_beside_the_scan(tmp_path):
    header = write_flat_capture(tmp_path / "tray")
    tile = write_cube(tmp_path / "tile.hdr", flat(1800))
    assert (reflectance(open_capture(header, white=tile)) == 0.25).all()


def test_captures_are_found_below_a_folder_once_each_and_in_order(tmp_path):
    second, first = (write_flat_capture(tmp_path / "data" / name) for name in "ba")
    write_cube(tmp_path / "data/a/results/REFLECTANCE_tray.hdr", flat(0.5), Encoding("f4"))
    write_flat_capture(tmp_path / "data" / ".Trash")
    write_flat_capture(tmp_path / "elsewhere")
    (tmp_path / "data/c").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/a/loop").symlink_to(tmp_path / "data")
    assert find_captures(tmp_path / "data") == [first, second, tmp_path / "data/c/capture/tray.hdr"]


@pytest.mark.parametrize(
    ("names", "argument", "cause"),
    [
        ([], "absent", "No such file"),
        ([], "absent.hdr", "No such file"),
        (["WHITEREF_a", "DARKREF_a"], "", "no ENVI scan"),
        (["a", "b"], "", "2 scans, among them a.hdr and b.hdr"),
        (["a", "WHITEREF_a", "DARKREF_a"], "WHITEREF_a.raw", "a reference, not a scan"),
        (["a", "WHITEREF_a"], "", "no dark reference"),
        (["a", "whiteref1", "whiteref2"], "", "whiteref1.hdr and whiteref2.hdr could be its white"),
    ],
)
def test_a_path_that_names_no_one_capture_is_refused(tmp_path, names, argument, cause):
    write_levels(tmp_path, dict.fromkeys(names, 600))
    with pytest.raises(CaptureError, match=cause):
        open_capture(tmp_path / argument)


@pytest.mark.parametrize(
    ("lost", "kept", "cause"),
    [(".raw", ".hdr", "data file.* missing"), (".hdr", ".raw", "no ENVI")],
)
def test_half_a_pair_is_refused(tmp_path, lost, kept, cause):
    header = write_flat_capture(tmp_path)
    header.with_suffix(lost).unlink()
    with pytest.raises(CaptureError, match=cause):
        open_capture(header.with_suffix(kept))


def test_of_two_data_files_that_fit_the_user_must_name_one(tmp_path):
    header = write_flat_capture(tmp_path)
    flat(400).astype(np.uint16).tofile(header.with_suffix(".dat"))
    with pytest.raises(CaptureError, match=r"both tray\.dat and tray\.raw"):
        open_capture(header)
    assert (reflectance(open_capture(header.with_suffix(".dat"))) == 0.25).all()
