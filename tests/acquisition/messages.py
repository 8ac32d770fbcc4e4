"""Wire messages as an outside program writes them."""

import json

import numpy as np

HELLO = {
    "camera": "bench",
    "samples": 4,
    "wavelengths_nm": [1000, 1200, 1400],
    "full_scale": 4095,
    "line_rate_hz": 1000,
    "exposure_ms": 0.5,
    "t_ns": 0,
}


def parts(kind, payload=b"", stream="a", **fields):
    header = {"v": 1, "type": kind, "stream": stream} | fields
    return [memoryview(json.dumps(header).encode()), memoryview(payload)]


def counts(lines):
    return np.arange(lines * 12, dtype="<u2").reshape(lines, 3, 4)


def hello(**fields):
    return parts("hello", **HELLO | fields)


def lines(first_line, count, **fields):
    fields = {"first_line": first_line, "lines": count, "t_ns": first_line * 10**6} | fields
    return parts("lines", counts(count).tobytes(), **fields)


def reference(kind, **fields):
    return parts(kind, counts(1).tobytes(), **{"lines": 1} | fields)
