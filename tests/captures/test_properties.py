"""Any encoding gives the same data, and any damage gives only the product's own errors."""

import csv
import io
import os
import random
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beltsort.captures.archive import unpack
from beltsort.captures.capture import open_capture
from beltsort.captures.tables import holds_boxes, read_boxes, read_spectra, read_table
from beltsort.errors import CaptureError, TableError
from tests.captures.envi import (
    AXES,
    CODES,
    WAVELENGTHS_NM,
    Encoding,
    all_lines,
    reflectance,
    write_cube,
    write_flat_capture,
)

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "500"))
WORDS = [
    "",
    "0",
    "-1",
    "1e999",
    "1e-320",
    "nan",
    "9" * 30,
    "1,5",
    "1.234",
    "{",
    "}",
    "{}",
    "=",
    ";",
]
WORDS += [",", '"', "\n", "\r", "\t", "\0", "\ufeff", "²", "label", "bsq", "4", "3e38", ".", "#"]

encodings = st.builds(
    Encoding,
    dtype=st.sampled_from(list(CODES)),
    interleave=st.sampled_from(list(AXES)),
    big_endian=st.booleans(),
    offset=st.sampled_from([0, 1, 128, 4099]),
    suffix=st.sampled_from(["", ".raw", ".IMG", ".xyz"]),
    micrometres=st.booleans(),
    decimal_commas=st.booleans(),
    shuffle=st.none() | st.integers(0, 9),
    upper_case=st.booleans(),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    text=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)


def mutations(original):
    """Copies with a few spans cut, repeated, or replaced by a troublesome word or any byte."""
    rng = random.Random(0)
    for _ in range(ROUNDS):
        damaged = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(damaged) + 1)
            span = slice(start, start + rng.choice([0, 1, 1, 2, 4, 30]))
            word, byte = rng.choice(WORDS).encode(), rng.randbytes(1)
            damaged[span] = rng.choice([word, word, byte, damaged[span] * 2])
        yield bytes(damaged)


def read_capture_or_refuse(header):
    with suppress(CaptureError):
        capture = open_capture(header)
        lines = all_lines(capture)
        assert lines.shape == (capture.lines, len(capture.wavelengths_nm), capture.samples)
        assert (lines > -np.inf).all()
        assert np.isfinite([capture.dark, capture.white]).all()
        assert (np.diff(capture.wavelengths_nm) > 0).all()
        return True
    return False


def read_table_or_refuse(path):
    with suppress(TableError):
        table = read_table(path)
        if holds_boxes(table):
            assert read_boxes(table)
        else:
            assert all(np.isfinite(found.spectra).all() for found in read_spectra(table).objects)
        return True
    return False


def assert_some_read_and_some_refused(path, versions, read):
    outcomes = set()
    for version in versions:
        path.write_bytes(version)
        outcomes.add(read(path))
    assert outcomes == {True, False}


@settings(max_examples=150)
@given(scan=encodings, white=encodings, dark=encodings, lines=st.integers(1, 20))
def test_a_scene_gives_the_same_reflectance_in_every_encoding(
    tmp_path_factory, scan, white, dark, lines
):
    folder, rng = tmp_path_factory.mktemp("scene"), np.random.default_rng(0)
    raw = rng.integers(0, 256, (lines, 5, 3))
    whites, darks = rng.integers(200, 250, (4, 5, 3)), rng.integers(5, 20, (2, 5, 3))
    write_cube(folder / "tray.hdr", raw, scan)
    write_cube(folder / "WHITEREF_tray.hdr", whites, white)
    write_cube(folder / "DARKREF_tray.hdr", darks, dark)
    capture = open_capture(folder)
    expected = (raw - darks.mean(0)) / (whites.mean(0) - darks.mean(0))
    assert (capture.wavelengths_nm, capture.full_scale) == (WAVELENGTHS_NM, 255)
    np.testing.assert_allclose(reflectance(capture), expected, rtol=1e-6)


@settings(max_examples=300)
@given(
    values=st.lists(st.integers(-3_000_000, 3_000_000), min_size=4, max_size=4),
    decimals=st.integers(0, 4),
    marks=st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (".", "'")]),
    separator=st.sampled_from(";\t,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_numbers_in_any_locale_are_read_right_or_refused_as_ambiguous(
    tmp_path_factory, values, decimals, marks, separator, quoting
):
    if separator == "," and marks[1] == ".":
        separator = ";"  # With commas between the cells, `1.234` is taken at its word.
    numbers = np.reshape(values, (2, 2)) / 10**decimals
    locale = dict(zip(map(ord, ".,"), marks, strict=True))
    rows = [["good", *(f"{n:,.{decimals}f}".translate(locale) for n in row)] for row in numbers]
    path = tmp_path_factory.getbasetemp() / "locale.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(
            [["label", 900, 950], *rows]
        )
    try:
        objects = read_spectra(read_table(path)).objects
    except TableError as error:
        assert "is ambiguous" in str(error)  # noqa: PT017
        assert decimals in (0, 3)
    else:
        np.testing.assert_array_equal([o.spectra[0] for o in objects], np.float32(numbers))


KEYS = "samples lines bands header_offset data_type interleave byte_order wavelength bbl tint tint1"
KEYS += " vimg1 ceiling gain fps band_names data_ignore_value reflectance_scale_factor"


@settings(max_examples=ROUNDS // 2)
@given(
    name=st.sampled_from(["tray.hdr", "WHITEREF_tray.hdr"]),
    dtype=st.sampled_from(["u2", "f4"]),
    fields=st.dictionaries(
        st.sampled_from(KEYS.split()), st.none() | st.sampled_from(WORDS) | st.text(), max_size=3
    ),
)
def test_any_value_under_any_key_is_read_or_refused(tmp_path_factory, name, dtype, fields):
    header = write_flat_capture(tmp_path_factory.getbasetemp() / "keys", tint=2)
    write_cube(header.with_name(name), np.full((3, 5, 4), 900), Encoding(dtype), **fields)
    read_capture_or_refuse(header)


@pytest.mark.parametrize("name", ["tray.hdr", "WHITEREF_tray.hdr", "tray.raw"])
def test_a_damaged_capture_is_read_or_refused(tmp_path, name):
    header = write_flat_capture(tmp_path, encoding=Encoding("f4"), tint=2, bbl="{1,1,0,1,1}")
    path = header.with_name(name)
    versions = mutations(path.read_bytes())
    assert_some_read_and_some_refused(path, versions, lambda _: read_capture_or_refuse(header))


@pytest.mark.parametrize(
    "text",
    [
        'Lot 7\nlabel,object,X904,1200.5 nm,1300\ngood,a,0.25,0.5,1\n"bad",b,1.125,15e2,2\n',
        "sep=;\nlabel;group;904;1200,5\ngood;a;0,25;0,5\nbad;b;1,125;1.500,0\n",
        "capture,first_line,last_line,first_sample,last_sample,label\na\\b.hdr,0,9,20,30,good\n",
    ],
)
def test_a_damaged_text_table_is_read_or_refused(tmp_path, text):
    versions = mutations(text.encode())
    assert_some_read_and_some_refused(tmp_path / "a.csv", versions, read_table_or_refuse)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/workbook.xml"])
def test_a_damaged_workbook_is_read_or_refused(tmp_path, part):
    book = openpyxl.Workbook()
    for row in (["label", 900, 950], ["good", 0.25, 0.5], [None, 1, 2]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    versions = (zipped(parts | {part: damaged}) for damaged in mutations(parts[part]))
    assert_some_read_and_some_refused(tmp_path / "a.xlsx", versions, read_table_or_refuse)


def test_a_damaged_upload_is_unpacked_or_refused(tmp_path, tmp_path_factory):
    files = sorted(write_flat_capture(tmp_path).parent.iterdir())

    def unpack_or_refuse(path):
        with suppress(CaptureError):
            return unpack(path, tmp_path_factory.mktemp("unpacked")).is_file()
        return False

    versions = mutations(zipped({path.name: path.read_bytes() for path in files}))
    assert_some_read_and_some_refused(tmp_path / "a.zip", versions, unpack_or_refuse)
