"""Commands, each run as a user runs it."""

import os
import resource
import tempfile
from pathlib import Path

from beltsort.cli import COMMANDS
from beltsort_training.methods import BUILDERS
from tests.benchmarks import stock
from tests.benchmarks.interfaces.line import LOT, VERDICTS
from tests.benchmarks.interfaces.timing import Row, timed
from tests.daemon.rig import Served, run, until, write_config

LINES = {"small": 200, "large": 4000}
TRAYS = {"small": "few", "large": "almonds"}
TRAINING_S = {"small": 10, "large": 60}
NETWORKS, NETWORK_S = ("proto-ds", "inception-resnet"), 60
RAN = set()


def command(name, size, expected_s, *arguments, **options):
    """By default the `name` is the whole command."""
    arguments = arguments or name.split()
    done, seconds, cpu_s = timed(lambda: run(*arguments, **options), _children_cpu_s)
    RAN.update(set(arguments[:1]) if "--help" not in arguments else ())
    if done.returncode:
        return Row(f"beltsort {name}", size, None, note=f"FAILED: {done.stderr.strip()[-120:]}")
    return Row(f"beltsort {name}", size, seconds, expected_s, cpu_s)


def _children_cpu_s():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def helps():
    for name in ("", *COMMANDS):
        yield command(f"{name} --help".strip(), "", 0.3)


def start_up():
    """A first run after installing has to compile the pixel loops."""
    inspect = "inspect", stock.capture(LINES["small"]), "--model", stock.model()
    with tempfile.TemporaryDirectory() as name:
        for size, expected_s in (("first", 15), ("again", 3)):
            cache = os.environ | {"NUMBA_CACHE_DIR": f"{name}/inspect"}
            yield command("inspect", size, expected_s, *inspect, env=cache)
            cache = os.environ | {"NUMBA_CACHE_DIR": f"{name}/demo"}
            yield command("demo --port 0 --seconds 0", size, expected_s + 2, env=cache)
        yield _until_ready(Path(name))
        yield command("init", "", 0.5, cwd=name)
        yield command("keys", "", 0.5, "keys", Path(name, "keys"))


def _until_ready(folder):
    source, model = {"kind": "simulator", "line_rate_hz": 200}, {"path": stock.model()}
    served = Served(write_config(folder, source=source, model=model))
    RAN.add("serve")

    def start():
        until(lambda: served.http.get("/readyz").is_success)

    _, seconds, _ = timed(served.__enter__, float)
    try:
        return Row("beltsort serve, until ready", "", seconds + timed(start, float)[1], 5)
    finally:
        served.__exit__()


def offline(size):
    lines, model, trays = LINES[size], stock.model(), stock.trays(TRAYS[size])
    capture, reading_s = stock.capture(lines), 1 + lines / 5000
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        yield command("simulate", size, reading_s, "simulate", out / "scan", "--lines", lines)
        yield command("inspect, with no model", size, reading_s, "inspect", capture)
        for option in ("--format=table", "--format=csv", "--overlay=o.png", "--sheet=s.csv"):
            arguments = "inspect", capture, "--model", model, option
            yield command(f"inspect {option}", size, reading_s, *arguments, cwd=out)
        yield command("evaluate", size, TRAINING_S[size] / 4, "evaluate", trays, "--model", model)
        yield command("compare", size, 3 * TRAINING_S[size], "compare", trays)


def training(size):
    """The 3D network is given two epochs: left alone, it trains for as long as it gains."""
    trays, expected_s = stock.trays(TRAYS[size]), TRAINING_S[size]
    with tempfile.TemporaryDirectory() as name:
        train = "train", trays, "--accept", "good", "--out", Path(name, "model")
        yield command("train, with its report", size, expected_s, *train)
        for method in BUILDERS:
            short = ["--epochs", "2"] * (method == "inception-resnet")
            options = "--method", method, *short, "--no-report"
            limit_s = NETWORK_S if method in NETWORKS else expected_s
            yield command(f"train {' '.join(options)}", size, limit_s, *train, *options)


def on_the_line(line, size):
    """In an order in which the line takes them."""
    folder, copying_s = line.config.parent, 1 + VERDICTS[size] / 100_000
    quick = [
        *("mode", "calibrate", "lot list", "product list", "model list", "token list"),
        *("token add ann", "token revoke ann", f"product set cli --model {line.model}"),
        *("lot open cli", "lot hold cli --reason=why", "lot release cli --reason=why"),
        *("lot challenge shell --fed 1", "lot recovered 1", "lot close", "model threshold 0.4"),
        *(f"lot report {LOT} --out report.html", f"model activate {line.model}"),
        *("mode observe", "valves 0 --every-ms 100", "mode sort"),
    ]
    slower = {
        "check": 3,
        "model recheck": 3,
        f"model upload {stock.model('few', 'lda')}": 3,
        f"lot export {LOT} --out verdicts.csv": copying_s,
        "record recorded --lines 100": 2,
        "backup backup.zip": copying_s,
    }
    for words, expected_s in (dict.fromkeys(quick, 0.5) | slower).items():
        arguments = *words.split(), "--config", line.config
        yield command(words[:40], size, expected_s, *arguments, cwd=folder)
    (new := folder / "new").mkdir()
    restore = "restore", folder / "backup.zip", "--config", write_config(new)
    yield command("restore", size, copying_s, *restore)


def left_out():
    for name in sorted(set(COMMANDS) - RAN):
        yield Row(f"beltsort {name}", "", None, note="not timed")
