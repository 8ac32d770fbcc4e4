"""Judges stored kernels again. Only child processes import this."""

from functools import lru_cache
from pathlib import Path

from beltsort.api.work.findings import Recheck
from beltsort.api.work.tasks.loaded import shelved
from beltsort.errors import CaptureError, ModelError
from beltsort.pipeline.exhibit import read_kernel, read_references
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.npz import UNREADABLE
from beltsort.records import FILE_NAME
from beltsort.records.database import reading_engine, transaction
from beltsort.records.evidence import kernel_file, references_file
from beltsort.records.kept import kept


def judge_again(
    state_dir: Path, model_dir: Path, threshold: float | None, lot: str | None, most: int
) -> str:
    """The reply, as JSON."""
    model = shelved(model_dir).at_threshold(threshold)
    engine = reading_engine(state_dir / FILE_NAME)
    with transaction(engine) as connection:
        stored = kept(connection, limit=most, lot=lot, newest_first=True)
    engine.dispose()

    @lru_cache(maxsize=2)
    def judge_under(calibration: str) -> Judge:
        return Judge(model, read_references(references_file(state_dir, calibration)))

    result = Recheck(model=model.id)
    for one in reversed(stored):
        old = one.verdict
        try:
            kernel = read_kernel(kernel_file(state_dir, old.id or 0))
            result.add(one, judge_under(old.calibration).judge(kernel))
        except (*UNREADABLE, CaptureError, ModelError) as error:
            result.skipped, result.last_skipped = result.skipped + 1, f"verdict {old.id}: {error}"
    return result.model_dump_json()
