"""Times the compact and the full Lightweight network, and has the compact one sort a line.

python -m tests.benchmarks.inception

With a model and a line rate, it only has that model sort a line of that rate:

python -m tests.benchmarks.inception MODEL LINES_PER_S [SECONDS]
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch

from beltsort.captures.capture import open_capture
from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.offline import find_kernels, judge_capture
from beltsort.simulator.capture import write_scene
from beltsort.simulator.profiles import FIELD_OF_VIEW_MM, PROFILES
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from beltsort_training.methods.inception.default_size import pace_of
from beltsort_training.methods.inception.networks import Network
from beltsort_training.methods.inception.sizes import SIZES
from tests.daemon.rig import Served, until, write_config

COMPACT, FX17, SEED = bundled("fx17", "inception-resnet"), PROFILES["fx17"], 31
LEAST_KERNELS_PER_S = 2 * 179.5
"""Twice the paper's 899 kernels in 5.009 s."""


def main(model=None, line_rate_hz=FX17.line_rate_hz, seconds=20):
    torch.set_num_threads(1)
    line_rate_hz = float(line_rate_hz)
    lines = round(line_rate_hz * float(seconds))
    with tempfile.TemporaryDirectory() as name:
        capture = open_capture(write_scene(Path(name) / "belt", Scene(seed=SEED), lines))
        fast = bool(model) or compact_rate(capture) >= LEAST_KERNELS_PER_S
        if not model:
            network_rates()
        held = holds(Path(model or COMPACT).resolve(), line_rate_hz, capture, Path(name))
    return not (fast and held)


def compact_rate(capture):
    model = Model(COMPACT, "cpu")
    judge, seconds = Judge(model, Calibration.of(capture)), []
    for kernel in find_kernels(capture, model.card.finding):
        if not kernel.flaw:
            seconds.append(timed(judge.judge, kernel))
    rate = 1 / np.mean(seconds[1:])
    print(f"compact, from raw pixels to verdict: {rate:,.0f} kernels/s over {len(seconds)} kernels")
    return rate


def network_rates():
    """Weights make no difference to the time, so these are untrained."""
    for name in ("compact", "lightweight"):
        design = SIZES[name]
        network = Network(design.plan, design.width, bands=8, classes=2).eval()
        with torch.inference_mode():
            plain = {
                batch: batch
                / min(timed(network, torch.randn(batch, 8, *design.image)) for _ in range(3))
                for batch in (1, 16)
            }
        folded = 1 / pace_of(design).seconds[1]
        print(
            f"{name}: {folded:,.1f} kernels/s as a graph, preparation included; plain PyTorch "
            f"{plain[1]:,.1f} one at a time and {plain[16]:,.1f} in batches of 16, without it"
        )


def holds(model, line_rate_hz, capture, folder):
    """Ready throughout, nothing lost, late or missed, and the same decisions as from file."""
    belt = {"belt_speed_mm_s": line_rate_hz * FX17.pixel_mm, "field_of_view_mm": FIELD_OF_VIEW_MM}
    source = {"kind": "simulator", "seed": SEED, "line_rate_hz": line_rate_hz}
    config = write_config(
        folder, line=belt, source=source, model={"path": model}, actuator={"kind": "simulator"}
    )
    whole = capture.lines - 256  # The file's end cuts later kernels.
    expected = decisions([v.as_json() for v in judge_capture(capture, Model(model))], whole)
    with Served(config) as line:
        until(lambda: line.status()["ready"] or "too slow" in str(line.status()["reasons"]), 60)
        faults = set()
        while (status := line.status())["inspector"]["lines_inspected"] < capture.lines:
            faults.update(status["reasons"])
            if faults:
                break
            time.sleep(0.2)
        verdicts = line.everything("/v1/verdicts")
    lost, missed = status["inspector"]["lines_lost"], status["ejector"]["missed"]
    same = decisions(verdicts, whole) == expected
    held = same and not (faults or lost or missed)
    latency_ms = np.percentile([verdict["latency_ms"] for verdict in verdicts] or 0, 99)
    print(
        f"{line_rate_hz:g} lines/s {'held' if held else 'NOT held'} by "
        f"{status['inspector']['model']['id']}: {lost} lines lost, {missed} rejects missed, "
        f"{'the same' if same else 'other'} decisions, p99 latency {latency_ms:.0f} ms",
        dict(Counter(verdict["reason"] for verdict in verdicts)),
        status["acquisition"]["score"],
        *faults,
        sep="\n  ",
    )
    return held


def decisions(verdicts, before_line):
    keys = "first_line", "first_sample", "decision", "reason"
    return sorted(tuple(map(v.get, keys)) for v in verdicts if v["last_line"] < before_line)


def timed(run, *arguments):
    start = time.thread_time()
    run(*arguments)
    return time.thread_time() - start


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
