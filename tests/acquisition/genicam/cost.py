"""What FX17 frames cost at 527 a second. See docs/camera.md."""

import tempfile
import time
import timeit
from contextlib import closing
from pathlib import Path

import numpy as np

from beltsort.acquisition.genicam.connection import Connection
from beltsort.acquisition.genicam.layout import Layout
from tests.acquisition.genicam import rig

LINES = 5000


def time_unpacking(header):
    for pixel_format in ("Mono12Packed", "Mono16"):
        layout = Layout.read(header, pixel_format)
        frame = np.random.default_rng(0).bytes(layout.frame_bytes)
        timer = timeit.Timer("unpack(frame)", globals={"unpack": layout.unpack, "frame": frame})
        print(f"{pixel_format}: {min(timer.repeat(20, 100)) * 1e4:.0f} µs a frame")


def time_streaming(settings):
    rows = []
    with closing(Connection(settings, Layout.read(settings.header, "Mono16"))) as connection:
        cpu_ns = time.process_time_ns()
        for exposed in filter(None, connection.exposures()):
            rows.append((exposed.first_line, exposed.t_ns))
            if len(rows) == LINES:
                break
        cpu_ns = time.process_time_ns() - cpu_ns
    lines, t_ns = np.array(rows).T
    span_ns = t_ns[-1] - t_ns[0]
    print(f"{lines[-1] / span_ns * 1e9:.0f} lines/s, {lines[-1] + 1 - LINES} lost of {LINES}")
    print(f"{cpu_ns / span_ns:.0%} of a core")


if __name__ == "__main__":
    fake = rig.FakeCamera()
    with tempfile.TemporaryDirectory() as folder:
        settings = rig.settings_for(Path(folder), 640, 224, line_rate_hz=527, packet_bytes=8192)
        time_unpacking(settings.header)
        try:
            fake.start()
            time_streaming(settings)
        finally:
            fake.kill()
