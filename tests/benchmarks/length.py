"""Time and peak memory of `beltsort inspect` on a capture, and on one ten times as long.

python -m tests.benchmarks.length
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from beltsort_models import bundled
from tests.daemon.rig import BELTSORT, run

START_UP, SHORT, LONG = 1, 2500, 25_000


def inspected(folder, lines):
    """The best of three runs' seconds, and their peak resident MB."""
    capture = Path(folder) / f"{lines}-lines"
    run("simulate", capture, "--lines", lines, "--seed", 32, check=True)
    os.sync()
    command = [*BELTSORT, "inspect", capture, "--model", bundled("fx17"), "--format", "csv"]
    seconds, peaks_mb = [], []
    for _ in range(3):
        start_s = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0
        seconds.append(time.perf_counter() - start_s)
        peaks_mb.append(usage.ru_maxrss * 1024 / 1e6)
    print(f"{lines:>6} lines: {min(seconds):.2f} s, {max(peaks_mb):.0f} MB")
    return min(seconds), max(peaks_mb)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (start_up_s, _), (short_s, short_mb), (long_s, long_mb) = (
            inspected(folder, lines) for lines in (START_UP, SHORT, LONG)
        )
    time_ratio = (long_s - start_up_s) / (short_s - start_up_s)
    print(f"Start-up aside, {time_ratio:.1f} x the time in {long_mb / short_mb:.2f} x the memory")
    sys.exit(time_ratio > 13 or long_mb > 1.2 * short_mb)
