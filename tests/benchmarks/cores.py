"""What a model gains from more cores and from a GPU, on a simulated capture.

Run `python -m tests.benchmarks.cores MODEL [LINES]` on an idle machine, with an FX17 model such as
`train --method inception-resnet --size lightweight` makes. It exits 1 if any decision differs.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

from beltsort.captures.capture import open_capture
from beltsort.errors import ModelError
from beltsort.model.cores import load_on_cores, usable_cores
from beltsort.pipeline.offline import judge_capture
from beltsort.simulator.capture import write_scene
from beltsort.simulator.scene import Scene

ROUNDS = 3


def main(folder, lines=300):
    models = [load_on_cores(Path(folder), "cpu", cores) for cores in (1, usable_cores())]
    with contextlib.suppress(ModelError):
        models.append(load_on_cores(Path(folder), "cuda", cores=1))
    with tempfile.TemporaryDirectory() as name:
        capture = open_capture(write_scene(Path(name) / "belt", Scene(), int(lines)))
        rounds = [[timed(capture, model) for model in models] for _ in range(ROUNDS)]
    best = [min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True)]
    (alone_s, _, expected), differing = best[0], 0
    for model, (wall_s, cpu_s, verdicts) in zip(models, best, strict=True):
        pairs = list(zip(expected, verdicts, strict=True))
        differing += (others := sum(ruling(one) != ruling(other) for one, other in pairs))
        drift = max(abs((one.score or 0) - (other.score or 0)) for one, other in pairs)
        print(
            f"{model.provider}, threads: {model.threads}; {len(verdicts) / wall_s:.1f} kernels/s "
            f"on {cpu_s / wall_s:.2f} cores, {alone_s / wall_s:.2f} times as fast; "
            f"{others} of {len(pairs)} decisions differ, and scores by at most {drift:.1g}"
        )
    return not differing


def ruling(verdict):
    return verdict.first_line, verdict.first_sample, verdict.decision, verdict.reason


def timed(capture, model):
    start_s, cpu_s = time.perf_counter(), time.process_time()
    verdicts = list(judge_capture(capture, model))
    return time.perf_counter() - start_s, time.process_time() - cpu_s, verdicts


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
