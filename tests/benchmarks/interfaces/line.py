"""A slow simulated line with a past, for routes, pages and commands to be timed against."""

import contextlib
import shutil
import tempfile
import time
from pathlib import Path

from tests.benchmarks import stock
from tests.benchmarks.full_store import fill
from tests.daemon.rig import Served, until, write_config

VERDICTS = {"small": 1000, "large": 1_000_000}
LABELLED = {"small": 10, "large": 300}
LOT = "earlier"


@contextlib.contextmanager
def running_line(size):
    """It has one lot of made-up verdicts, a second model, and stored kernels that are labelled."""
    with tempfile.TemporaryDirectory() as name:
        (state_dir := Path(name) / "state").mkdir()
        fill(state_dir, LOT, VERDICTS[size])
        config = write_config(
            Path(name),
            line={"belt_speed_mm_s": 100, "field_of_view_mm": 300},
            source={"kind": "simulator", "line_rate_hz": 200, "defect_rate": 0.2},
            model={"path": stock.model()},
            actuator={"kind": "simulator"},
            records={"evidence_accepted": 1},
        )
        with Served(config) as line:
            line.kernels = label_kernels(line.http, LABELLED[size])
            line.model = line.status()["model"]["id"]
            line.lot = line.http.get("/v1/lots", params={"name": LOT}).json()["items"][0]["id"]
            line.spare_zip = zipped(stock.model("few", "lda"), Path(name))
            yield line


def label_kernels(http, count):
    """Labels so many as the model did, once they have passed, and gives their ids."""

    def stored():
        items = http.get("/v1/kernels", params={"reason": "model", "limit": count}).json()["items"]
        return len(items) == count and [item["verdict"] for item in items]

    verdicts = until(stored, 180)
    for label in {verdict["label"] for verdict in verdicts}:
        ids = [verdict["id"] for verdict in verdicts if verdict["label"] == label]
        http.put("/v1/labels", json={"taught": label, "ids": ids}).raise_for_status()
    return [verdict["id"] for verdict in verdicts]


def zipped(folder, into):
    return Path(shutil.make_archive(into / folder.name, "zip", folder))


def finished(http, route):
    """The job at /v1/training or /v1/recording, once it has ended."""

    def ended():
        time.sleep(0.07)  # Or asking would take the cores from the job.
        return (job := http.get(route).json())["state"] != "running" and job

    return until(ended, 600)
