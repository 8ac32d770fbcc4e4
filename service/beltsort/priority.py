"""For processes whose work can wait."""

import os
import sys
from pathlib import Path


def give_way_to_the_line() -> None:
    """Take only CPU time that nothing else wants, and be the first to go if memory runs out."""
    os.nice(19)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    if sys.platform == "linux":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        Path("/proc/self/oom_score_adj").write_text("1000")
