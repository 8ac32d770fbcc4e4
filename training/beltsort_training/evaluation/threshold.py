"""Chooses the score at which to reject, from scores that were made out of fold."""

import math

import numpy as np
from scipy.special import bdtr, expit

from beltsort.arrays import Floats, Ints, Mask
from beltsort_training.splits import effective_count

EVEN = 0.5
_DOUBT = 0.05
_CHOICES = expit(np.arange(-160, 161) / 20)
_ROUNDING = 1e-4
"""The line's float32 arithmetic must not put a kernel at the threshold just under it."""


def balanced_threshold(scores: Floats, bad: Mask) -> float:
    """Of those whose balanced error is within a standard error of the least: even odds if it is
    among them, and otherwise the middle one."""
    if bad.all() or not bad.any():
        return EVEN
    rejected = scores >= _CHOICES[:, None]
    wrong = np.array([(~rejected[:, bad]).sum(axis=1), rejected[:, ~bad].sum(axis=1)])
    counts = np.array([[bad.sum()], [(~bad).sum()]])
    errors = (wrong / counts).mean(axis=0)
    likely = (wrong + 0.5) / (counts + 1)
    standard_errors = np.sqrt((likely * (1 - likely) / counts).sum(axis=0)) / 2
    best = errors.argmin()
    near = _CHOICES[errors <= errors[best] + standard_errors[best]]
    return EVEN if EVEN in near else round(float(near[len(near) // 2]), 6)


def examples_needed(max_miss_rate: float) -> int:
    """With fewer bad kernels, even catching them all would not show the bound."""
    return math.ceil(math.log(_DOUBT) / math.log1p(-max_miss_rate))


def independent_examples(bad_scores: Floats, groups: Ints) -> int:
    from scipy.stats import rankdata  # Slow to import, and only a promised bound needs it.

    return int(effective_count(rankdata(bad_scores), groups))


def bounding_threshold(bad_scores: Floats, groups: Ints, max_miss_rate: float) -> float:
    """The highest that misses no more than this share, at 95% confidence; or the lowest score.

    It is an order statistic, so it assumes nothing of how the scores are distributed.
    """
    count = independent_examples(bad_scores, groups)
    rank = int(np.sum(bdtr(np.arange(count), count, max_miss_rate) <= _DOUBT))
    index = max(rank * len(bad_scores) // count - 1, 0)
    return float(np.sort(bad_scores)[index]) * (1 - _ROUNDING)
