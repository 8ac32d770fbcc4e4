import random

import numpy as np
import pytest

from beltsort import wire
from beltsort.errors import WireError
from tests.acquisition.messages import counts, hello, lines, parts, reference

CAMERA = wire.decode(hello()).header


def test_pixels_are_line_band_sample_and_not_copied():
    message = wire.decode(lines(7, 2))
    pixels = wire.pixels(message.header, message.payload, CAMERA)
    assert np.array_equal(pixels, counts(2))
    assert np.shares_memory(pixels, np.asarray(message.payload))


def test_pixels_at_an_odd_address_come_out_aligned():
    payload = memoryview(b"x" + counts(1).tobytes())[1:]
    pixels = wire.pixels(wire.decode(lines(0, 1)).header, payload, CAMERA)
    assert pixels.flags.aligned
    assert np.array_equal(pixels, counts(1))


def test_a_stream_is_real_unless_it_says_otherwise_and_may_say_more():
    assert wire.decode(hello(serial="A7")).header == CAMERA
    assert not CAMERA.simulated


def test_a_payload_of_the_wrong_size_is_refused():
    message = wire.decode(lines(0, 2, lines=3))
    with pytest.raises(WireError, match=r"48 bytes.*take 72"):
        wire.pixels(message.header, message.payload, CAMERA)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (hello()[:1], "has 1 parts"),
        (hello(v=2), "hello.v"),
        (parts("goodbye"), "goodbye"),
        (hello(camera="x" * 300_000), "over the limit"),
        (hello(wavelengths_nm=[1000, 1000]), "twice"),
        (hello(line_rate_hz=0), "line_rate_hz"),
        (hello(samples=16384, wavelengths_nm=list(range(1, 300))), "a line of"),
        (lines(-1, 1), "first_line"),
        (lines(2**63, 1, t_ns=0), "first_line"),
        (reference("white", lines=201), "200"),
        (parts("end", b"x", lines=1), "empty payload"),
    ],
)
def test_a_malformed_message_is_refused_with_its_cause(message, cause):
    with pytest.raises(WireError, match=cause):
        wire.decode(message)


def test_damaged_headers_raise_only_wire_errors():
    rng, refused = random.Random(0), 0
    scraps = [b"", b"-", b"9" * 30, b"1e999", b"NaN", b"null", b"[" * 500, b'"', b"\xff", b"0"]
    for _ in range(5000):
        text, payload = rng.choice([hello(), lines(3, 2), reference("dark"), parts("end", lines=5)])
        damaged, at = bytearray(text), rng.randrange(len(text))
        damaged[at : at + rng.randrange(4)] = rng.choice(scraps)
        try:
            header = wire.decode([memoryview(damaged), payload]).header
            if isinstance(header, wire.Reference | wire.Exposures):
                assert wire.pixels(header, payload, CAMERA).nbytes == payload.nbytes
        except WireError:
            refused += 1
    assert 4000 < refused < 5000
