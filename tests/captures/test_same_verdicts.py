"""One scene, stored in each way that a user might bring it, is judged the same."""

import numpy as np
import pytest

from beltsort.captures.capture import open_capture
from beltsort.model.session import Model
from beltsort.pipeline.offline import find_kernels, judge_capture
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from tests.captures.envi import PLAIN, Encoding, all_lines, reflectance, write_cube

ENCODINGS = [
    Encoding("u2", "bip", big_endian=True, offset=4099, suffix="", upper_case=True),
    Encoding("i2", "bsq", micrometres=True, decimal_commas=True, newline="\r\n"),
    Encoding("f4", "bil", shuffle=1, suffix=".img"),
    Encoding("f8", "bsq", big_endian=True, shuffle=2),
    Encoding("u4", "bip"),
]
FLOAT = Encoding("f4")


def store(folder, wavelengths_nm, raw, dark, white, encoding=PLAIN, white_ms=4):
    write_cube(folder / "DARKREF_tray.hdr", dark, FLOAT, wavelengths_nm, tint=4)
    lit = dark + (white - dark) * white_ms / 4
    write_cube(folder / "WHITEREF_tray.hdr", lit, FLOAT, wavelengths_nm, tint=white_ms)
    return open_capture(write_cube(folder / "tray.hdr", raw, encoding, wavelengths_nm, tint=4))


@pytest.fixture(scope="module")
def scene():
    camera = SimulatedCamera(Scene(camera="n17e", defect_rate=0.3))
    dark, white = (take(32).mean(axis=0, keepdims=True) for take in (camera.dark, camera.white))
    raw = camera.lines(64, 192)
    # One kernel is clipped, so that the full scale must be found from each encoding too.
    first = camera.belt.objects(128, 255)[0]
    box = raw[first.first_line - 64 : first.last_line - 63, 100]
    box[:, first.first_sample : first.last_sample + 1] = camera.profile.full_scale
    return camera.profile.wavelengths_nm, raw, dark.round(), white.round()


@pytest.fixture(scope="module")
def judge():
    model = Model(bundled("n17e"), "cpu")
    return lambda capture: [
        (v.first_line, v.first_sample, v.area_px, v.decision, v.reason, v.label)
        for v in judge_capture(capture, model)
    ]


@pytest.fixture(scope="module")
def expected(scene, judge, tmp_path_factory):
    verdicts = judge(store(tmp_path_factory.mktemp("plain"), *scene))
    assert {"accept", "reject", "saturated"} <= {word for v in verdicts for word in v[3:]}
    return verdicts


@pytest.mark.parametrize("encoding", ENCODINGS, ids=lambda e: f"{e.dtype}-{e.interleave}")
def test_every_encoding_gives_the_same_verdicts(tmp_path, scene, judge, expected, encoding):
    assert judge(store(tmp_path, *scene, encoding)) == expected


def test_a_white_at_half_the_exposure_gives_the_same_verdicts(tmp_path, scene, judge, expected):
    assert judge(store(tmp_path, *scene, white_ms=2)) == expected


def test_real_beans_are_the_same_kernels_in_wider_types_and_as_reflectance(samples, tmp_path):
    coffee = open_capture(samples / "coffee")
    nm, dark, white = coffee.wavelengths_nm, coffee.dark[None].round(), coffee.white[None].round()
    calibrated = (all_lines(coffee) - dark) / (white - dark)
    copies = [
        store(tmp_path / "bip", nm, all_lines(coffee), dark, white, ENCODINGS[0]),
        store(tmp_path / "float", nm, all_lines(coffee), dark, white, FLOAT, white_ms=8),
        open_capture(write_cube(tmp_path / "reflectance.hdr", calibrated, FLOAT, nm)),
    ]
    places = [kernel.place for kernel in find_kernels(coffee)]
    assert len(places) > 20
    for copy in copies:
        assert [kernel.place for kernel in find_kernels(copy)] == places


def test_a_kernel_with_missing_values_is_rejected_and_a_dead_element_is_repaired(
    tmp_path, scene, judge
):
    with np.errstate(divide="ignore", invalid="ignore"):
        lines = np.nan_to_num(reflectance(store(tmp_path / "raw", *scene)), posinf=0, neginf=0)

    def verdicts(name):
        return judge(open_capture(write_cube(tmp_path / name, lines, FLOAT, scene[0])))

    sound = verdicts("sound.hdr")
    kernels = find_kernels(open_capture(tmp_path / "sound.hdr"))
    index, place = next((i, k.place) for i, k in enumerate(kernels) if sound[i][3] == "accept")
    line, sample = round(place.centroid_line), round(place.centroid_sample)
    lines[:, 100, sample] = np.nan
    assert verdicts("dead.hdr")[index][3:5] == ("accept", "model")
    lines[line - 3 : line + 4, 120, sample - 3 : sample + 4] = np.nan
    assert verdicts("missing.hdr")[index][3:5] == ("reject", "saturated")
