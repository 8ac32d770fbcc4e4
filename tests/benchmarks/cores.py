"""What a heavy model gains from more cores, on a simulated capture.

Run `python -m tests.benchmarks.cores MODEL [LINES]` on an idle machine, with an FX17 model such as
`train --method inception-resnet --size lightweight` makes. It exits 1 if any verdict differs.
"""

import sys
import tempfile
import time
from pathlib import Path

from beltsort.captures.capture import open_capture
from beltsort.model.cores import load_on_cores, usable_cores
from beltsort.pipeline.offline import judge_capture
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene

ROUNDS = 3


def main(folder, lines=300):
    models = [load_on_cores(Path(folder), "cpu", cores) for cores in (1, usable_cores())]
    with tempfile.TemporaryDirectory() as name:
        capture = open_capture(write_scene(Path(name) / "belt", Scene(), int(lines)))
        rounds = [[timed(capture, model) for model in models] for _ in range(ROUNDS)]
    best = [min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True)]
    for model, (wall_s, cpu_s, verdicts) in zip(models, best, strict=True):
        rate = len(verdicts) / wall_s
        print(f"threads: {model.threads}; {rate:.1f} kernels/s on {cpu_s / wall_s:.2f} cores")
    same = best[0][2] == best[1][2]
    print(f"{best[0][0] / best[1][0]:.2f} times as fast; the same verdicts in order: {same}")
    return same


def timed(capture, model):
    start_s, cpu_s = time.perf_counter(), time.process_time()
    verdicts = list(judge_capture(capture, model))
    return time.perf_counter() - start_s, time.process_time() - cpu_s, verdicts


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
