"""Simulated trays, captures and models that benchmarks share. Each is made once, on first use.

They are kept in BELTSORT_BENCHMARKS, by default a folder in the temporary one. Remove a model
from there after a change to training.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.learning.commands import beltsort

FOLDER = Path(os.environ.get("BELTSORT_BENCHMARKS", Path(tempfile.gettempdir(), "beltsort-stock")))
_USUAL = "--seed 1000 --trays good=300,patch=80,stale=80"
TRAYS = {
    "almonds": _USUAL,
    "few": "--seed 1000 --trays good=30,patch=10,stale=10",
    "24-bands": f"{_USUAL} --bands 24",
    "coffee": f"{_USUAL} --product coffee --load 1000",
    "n17e": f"{_USUAL} --camera n17e",
}


def trays(name):
    return _made(f"trays-{name}", "simulate", *TRAYS[name].split())


def model(data="almonds", method="auto"):
    options = "--accept", "good", "--method", method, "--no-report", "--out"
    return _made(f"model-{data}-{method}", "train", trays(data), *options)


def capture(lines, *options):
    name = "-".join(["capture", str(lines), *(str(option).strip("-") for option in options)])
    return _made(name, "simulate", "--lines", lines, "--seed", 33, *options)


def _made(name, *command):
    """The command's last argument is the folder that it writes."""
    if not (path := FOLDER / name).exists():
        print(f"Making {path}...", file=sys.stderr)
        shutil.rmtree(draft := FOLDER / "drafts" / name, ignore_errors=True)
        beltsort(*command, draft)
        draft.rename(path)
    return path
