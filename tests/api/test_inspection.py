"""What the child process does with each kind of body, without the cost of starting it."""

import json
import tempfile
from pathlib import Path

import httpx
import numpy as np
import pytest

from beltsort.api.work.tasks import inspection
from beltsort.errors import BeltsortError
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene
from tests.api.uploads import npy, zipped
from tests.model.graphs import write_model

NM = "1000,1200,1400"
GOOD = np.pad(np.full((8, 4, 3), [0.6, 0.4, 0.2], np.float32), [(2, 2), (1, 1), (0, 0)])


@pytest.fixture
def inspect(tmp_path):
    model_dir = write_model(tmp_path / "model")

    def inspect(wavelengths_nm="", **sent):
        request = httpx.Request("POST", "/", **sent)
        body = Path(tempfile.mkdtemp(dir=tmp_path)) / "upload"
        body.write_bytes(request.read())
        content_type = request.headers.get("content-type", "")
        return json.loads(
            inspection.inspect_upload(body, content_type, wavelengths_nm, model_dir, None)
        )

    return inspect


@pytest.fixture(scope="module")
def header(tmp_path_factory):
    return write_scene(tmp_path_factory.mktemp("scans") / "tray", Scene(camera="n17e"), lines=260)


def test_a_capture_may_come_as_a_zip_a_zip_in_a_form_or_its_files(inspect, header):
    archive = zipped(header.parents[1])
    expected = inspect(content=archive)
    assert len(expected["items"]) > 5
    assert inspect(files={"any name": archive}) == expected
    files = [("file", (f"../{path.name}", path.read_bytes())) for path in header.parent.iterdir()]
    assert inspect(files=files) == expected


def test_too_many_kernels_are_refused_not_cut_off(inspect, header, monkeypatch):
    monkeypatch.setattr(inspection, "MAX_VERDICTS", 3)
    with pytest.raises(BeltsortError, match="over 3 kernels"):
        inspect(content=zipped(header.parents[1]))


def test_a_cube_is_judged_by_wavelength_whatever_its_order_and_type(inspect):
    (verdict,) = inspect(NM, content=npy(GOOD))["items"]
    assert (verdict["decision"], verdict["first_line"], verdict["area_px"]) == ("accept", 2, 32)
    backwards = npy(np.asfortranarray(GOOD[..., ::-1], ">f8"))
    assert inspect("[1400, 1200, 1000]", content=backwards)["items"] == [verdict]


def test_a_cube_of_nan_is_not_accepted(inspect):
    (verdict,) = inspect(NM, content=npy(GOOD * np.nan))["items"]
    assert verdict["decision"] == "reject"


REFUSED = {
    "missing, or not numbers": ("", npy(GOOD)),
    "2 given": ("1000,1200", npy(GOOD)),
    "2 distinct": ("1000,1200,nan", npy(GOOD)),
    "do not cover": ("1.0,1.2,1.4", npy(GOOD)),
    "median is 40": (NM, npy(GOOD * 100)),
    "uint16": (NM, npy(GOOD.astype(np.uint16))),
    r"shape \(6, 3\)": (NM, npy(GOOD[0])),
    "all zeros": (NM, npy(GOOD * 0)),
    "Python objects": (NM, npy(GOOD.astype(object))),
    "greater than file size": (NM, npy(GOOD)[:-1]),
    "cannot be read": (NM, npy(GOOD).replace(b"}", b"(", 1)),
    "cannot be unpacked": ("", b"PK and no more"),
    "neither a zip": ("", b""),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_wrong_body_is_refused_with_its_cause(inspect, cause):
    wavelengths_nm, body = REFUSED[cause]
    with pytest.raises(BeltsortError, match=cause):
        inspect(wavelengths_nm, content=body)


WRONG_FORMS = {
    "different name": {"files": [("file", ("a.hdr", b"1")), ("file", ("b/a.hdr", b"2"))]},
    "more than 256 files": {"files": [("file", (f"{n}.hdr", b"")) for n in range(257)]},
    "no ENVI scan": {"files": {"a": ("a.txt", b"1"), "b": ("b.txt", b"2")}},
    "cannot be read": {"files": {"file": ("..", b"1")}},
    "ends early": {
        "content": b'--b\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\nPK',
        "headers": {"Content-Type": "multipart/form-data; boundary=b"},
    },
    "boundary": {"content": b"x", "headers": {"Content-Type": "multipart/form-data"}},
}


@pytest.mark.parametrize("cause", WRONG_FORMS)
def test_a_wrong_form_is_refused_with_its_cause(inspect, cause):
    with pytest.raises(BeltsortError, match=cause):
        inspect(**WRONG_FORMS[cause])
