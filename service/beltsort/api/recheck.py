"""Judges stored kernels again. Only the child process imports this."""

import zipfile
from functools import lru_cache
from pathlib import Path

from beltsort.api.evidence import Recheck
from beltsort.errors import CaptureError, ModelError
from beltsort.model.session import Model
from beltsort.pipeline.exhibit import read_kernel, read_references
from beltsort.pipeline.judge import Judge
from beltsort.records import FILE_NAME
from beltsort.records.database import reading_engine, transaction
from beltsort.records.evidence import kernel_file, references_file
from beltsort.records.kept import kept

_UNUSABLE = (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, CaptureError, ModelError)


def recheck(
    _: Path, state_dir: Path, model_dir: Path, threshold: float | None, lot: str | None, most: int
) -> str:
    """The reply, as JSON."""
    model = Model(model_dir, "cpu").at_threshold(threshold)
    with transaction(reading_engine(state_dir / FILE_NAME)) as connection:
        stored = [one.verdict for one in kept(connection, limit=most, lot=lot, newest_first=True)]

    @lru_cache(maxsize=2)
    def judge_under(calibration: str) -> Judge:
        return Judge(model, read_references(references_file(state_dir, calibration)))

    result = Recheck(model=model.id)
    for old in reversed(stored):
        try:
            kernel = read_kernel(kernel_file(state_dir, old.id or 0))
            result.add(old, judge_under(old.calibration).judge(kernel))
        except _UNUSABLE as error:
            result.skipped, result.last_skipped = result.skipped + 1, f"verdict {old.id}: {error}"
    return result.model_dump_json()
