"""Runs beltsort as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

TABLES = Path(os.environ.get("BELTSORT_SAMPLES", "../shared/samples")) / "tables"
RIVALS = ["lda", "pls-da", "svm", "random-forest"]


def beltsort(*arguments):
    command = [sys.executable, "-m", "beltsort", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def rows(*arguments):
    return [json.loads(line) for line in beltsort(*arguments, "--format", "jsonl").splitlines()]


def verdict(claim, holds):
    print("holds:" if holds else "FAILS:", claim, flush=True)
    return holds
