"""What the simulator costs a live benchmark, at two lines a call.

Prints a table: python -m tests.simulator.cost
"""

import gc
import resource
import time

import numpy as np

from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene

SCENES = {
    "reference load": Scene(),
    "half covered, mostly touching": Scene(load=320, touching_rate=0.8),
    "coffee at 1,500": Scene(product="coffee", load=1500),
    "n17e": Scene(camera="n17e"),
}


def call_times_us(scene, lines=40_000):
    camera = SimulatedCamera(scene)
    gc.freeze()
    times_ns = [time.thread_time_ns()]
    for first_line in range(0, lines, 2):
        camera.lines(first_line, 2)
        times_ns.append(time.thread_time_ns())
    return np.diff(times_ns) / 1000


def main():
    for name, scene in SCENES.items():
        times = call_times_us(scene)
        p99, p999 = np.percentile(times, [99, 99.9])
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{name}: {times.mean() / 2:.0f} us a line; calls p99 {p99:.0f}, p99.9 {p999:.0f}, "
            f"longest {times.max():.0f} us; peak so far {peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    main()
