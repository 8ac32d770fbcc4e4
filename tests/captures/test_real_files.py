"""Headers and scans as instruments and other programs wrote them."""

import shutil
import warnings

import numpy as np
import pytest
from spectral.io import envi

from beltsort.captures.bands import exposure_ms, listed_wavelengths_nm, usable_bands
from beltsort.captures.capture import open_capture
from beltsort.captures.cube import open_cube
from beltsort.captures.header import read_header
from beltsort.captures.layout import layout_of
from beltsort.errors import CaptureError
from tests.captures.envi import all_lines, reflectance

# Lines, samples, usable bands, and the first and last of their wavelengths.
READABLE = {
    "cubert-highres-bbl": (1000, 1000, 125, 450, 946),
    "cubert-micrometres": (50, 50, 138, 450, 998),
    "headwall-hyperspec3-vnir": (1, 1600, 978, 379.027, 1000.95),
    "hsicube-house": (120, 192, 128, 456, 824.89),
    "hyspex-swir384": (13, 384, 288, 954.982492, 2511.034771),
    "plantcv-writer-no-byte-order": (31, 43, 580, 366.551, 1048.421),
    "resonon-mean-spectrum": (1, 1, 240, 394.6, 885.2192),
    "resonon-pika-gige": (3, 3, 240, 394.6, 885.2192),
    "soc710-decimal-commas": (696, 520, 128, 377.804178, 1035.990343),
    "soc710-radiance": (520, 696, 128, 377.8, 1035.9703),
    "specim-fenix-envi-resized": (38, 23, 450, 378.190002, 2503.72998),
    "specim-fenix-lumo": (1, 384, 363, 379.87, 2503.73),
    "specim-fenix1k-lumo": (1, 1024, 334, 380.85, 2502.68),
    "specim-fx17-cube-DARKREF": (1, 640, 224, 935.61, 1720.23),
    "specim-fx17-cube-WHITEREF": (1, 640, 224, 935.61, 1720.23),
    "specim-fx17-cube-scan": (1860, 640, 224, 935.61, 1720.23),
    "toy-bil-4band": (167, 150, 4, 422.16, 549.73),
    "vnir-300band-spe": (664, 480, 300, 393.83, 1030.96),
}
REFUSED = {
    "esri-bil-not-envi": "an ESRI header",
    "ftir-map-wavenumbers": "wavenumbers",
    "specim-fx17-resaved-reflectance": "224 wavelengths but `bands = 1`",
}
# Spectral Python miscounts the first two, finds none in the third, and leaves the last in µm.
OTHER_WAVELENGTHS = ("hsicube", "soc710-decimal", "toy", "cubert-micrometres")


def test_every_sample_header_is_accounted_for(samples):
    assert {path.stem for path in samples.glob("envi-headers/*.hdr")} == {*READABLE, *REFUSED}


@pytest.mark.parametrize("name", READABLE)
def test_a_real_header_gives_its_size_and_wavelengths(samples, name):
    header = read_header(samples / "envi-headers" / f"{name}.hdr")
    layout, (_, nm) = layout_of(header), usable_bands(header)
    assert (layout.lines, layout.samples, len(nm), nm[0], nm[-1]) == READABLE[name]


@pytest.mark.parametrize("name", READABLE)
def test_a_real_header_reads_as_in_spectral_python(samples, name):
    path = samples / "envi-headers" / f"{name}.hdr"
    with warnings.catch_warnings(action="ignore"):
        theirs = {"byte order": "0"} | envi.read_envi_header(path)
    header = read_header(path)
    layout, params = layout_of(header), envi.gen_params(theirs)
    assert (layout.bands, layout.offset_bytes) == (params.nbands, params.offset)
    assert (layout.dtype, layout.interleave) == (params.dtype, theirs["interleave"].lower())
    if not name.startswith(OTHER_WAVELENGTHS):
        assert listed_wavelengths_nm(header).tolist() == list(map(float, theirs["wavelength"]))


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_a_header_of_no_usable_cube_is_refused_with_the_cause(samples, name, cause):
    with pytest.raises(CaptureError, match=f"{name}.hdr: .*{cause}"):
        open_capture(samples / "envi-headers" / f"{name}.hdr")


@pytest.mark.parametrize(("name", "ms"), [("specim-fx17-cube-scan", 4.5), ("hyspex-swir384", 8.5)])
def test_exposure_is_read_in_milliseconds(samples, name, ms):
    assert exposure_ms(read_header(samples / "envi-headers" / f"{name}.hdr")) == ms


@pytest.mark.parametrize(
    "name",
    [
        "coffee/capture/coffee",
        "specim-raw/capture/crust",
        "envi-headers/toy-bil-4band",
        "envi-headers/specim-fenix-envi-resized",
    ],
)
def test_real_pixels_read_as_in_spectral_python(samples, name):
    cube = open_cube(samples / f"{name}.hdr")
    with warnings.catch_warnings(action="ignore"):
        image = envi.open(samples / f"{name}.hdr")
    with image.fid:
        theirs = image.open_memmap(interleave="bil")
    np.testing.assert_array_equal(cube.read(1, cube.layout.lines - 1), theirs[1:])


def test_raw_specim_lines_give_their_published_reflectance(samples):
    capture = open_capture(samples / "specim-raw")
    assert np.percentile(reflectance(capture), [1, 99]).round(2).tolist() == [0.22, 0.73]
    assert (capture.name, capture.full_scale, capture.simulated) == ("crust", 4095, False)


def test_the_maize_kernel_finds_its_references_and_needs_no_byte_order(samples):
    folder = samples / "maize-kernel"
    found = open_capture(folder)
    named = open_capture(
        found.path, folder / "white_reference_crop.raw", folder / "dark_reference_crop.hdr"
    )
    assert all_lines(found).max() == 2887
    assert np.median(reflectance(found)) == pytest.approx(0.29, abs=0.01)
    np.testing.assert_array_equal(found.white, named.white)


def test_scaled_reflectance_needs_no_references_and_its_ignored_values_are_marked(samples):
    capture = open_capture(samples / "envi-headers" / "specim-fenix-envi-resized.dat")
    assert np.median(reflectance(capture)) == pytest.approx(16946 / 65535)
    assert np.isinf(all_lines(capture)).sum() == 12


def test_fx17_float_references_calibrate_an_integer_scan(samples, tmp_path):
    for role, prefix, level, dtype, lines in [
        ("scan", "", 600, "<u2", 1860),
        ("WHITEREF", "WHITEREF_", 1000, "<f4", 1),
        ("DARKREF", "DARKREF_", 200, "<f4", 1),
    ]:
        source = samples / "envi-headers" / f"specim-fx17-cube-{role}.hdr"
        shutil.copyfile(source, tmp_path / f"{prefix}cotton.hdr")
        with (tmp_path / f"{prefix}cotton.raw").open("wb") as file:
            file.write(np.full((224, 640), level, dtype).tobytes())
            file.truncate(file.tell() * lines)
    capture = open_capture(tmp_path)
    first = next(capture.blocks(1))
    assert ((first - capture.dark) / (capture.white - capture.dark) == 0.5).all()
    assert (capture.line_rate_hz, capture.exposure_ms, capture.full_scale) == (200.01, 4.5, 4095)
