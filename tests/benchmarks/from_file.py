"""Times the pipeline against the baseline on one simulated capture of the reference load.

python -m tests.benchmarks.from_file [LINES [MODEL]]
"""

import ctypes
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from beltsort.captures.capture import open_capture
from beltsort.model.session import Model
from beltsort.pipeline.offline import judge_capture
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from tests.benchmarks.baseline import mean_spectra

ROUNDS = 3
LEAST_RATIO = 3


def main(lines=4000, model=None):
    lines, model = int(lines), Model(Path(model) if model else bundled("fx17"))
    with tempfile.TemporaryDirectory() as folder:
        header = write_scene(Path(folder) / "belt", Scene(seed=31), lines)
        _, spectra = mean_spectra(header)
        # Only its time matters here, so any two classes will do.
        lda = LinearDiscriminantAnalysis().fit(spectra, spectra[:, 100] > median(spectra[:, 100]))
        rivals = {
            "baseline": lambda: lda.predict(mean_spectra(header)[1]),
            "beltsort": lambda: list(judge_capture(open_capture(header), model)),
        }
        kernels = {name: len(run()) for name, run in rivals.items()}
        rounds = [{name: seconds(run) for name, run in rivals.items()} for _ in range(ROUNDS)]
    rates = {name: lines / median(times[name] for times in rounds) for name in rivals}
    for name, rate in rates.items():
        print(f"{name}: {rate:,.0f} lines/s, {kernels[name]} kernels")
    ratio = rates["beltsort"] / rates["baseline"]
    print(f"{ratio:.1f} x the baseline, with {model.id}")
    return ratio < LEAST_RATIO


def keep_freed_memory():
    """Or the baseline, which takes gigabytes afresh each round, would be timed on page faults."""
    m_trim_threshold, m_mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(m_mmap_max, 0)
    ctypes.CDLL(None).mallopt(m_trim_threshold, -1)


def seconds(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


if __name__ == "__main__":
    keep_freed_memory()
    sys.exit(main(*sys.argv[1:]))
