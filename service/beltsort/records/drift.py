"""Whether a run of verdicts differs from the usual: too much for chance, and enough to matter."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, pstdev
from typing import NamedTuple, Self

from pydantic import BaseModel

from beltsort.status import Alarm

LANE_SAMPLES = 32

_BEYOND_CHANCE = 30
"""Of the G statistic. Chance passes it about once in 20 million comparisons."""
_RATE_FACTOR, _LANE_FACTOR = 1.5, 2
_SHIFT_DEVIATIONS, _LEAST_DEVIATION, _FEWEST_ACCEPTED = 0.5, 0.02, 200
_ADVICE = "If this is the new usual, POST /v1/drift/reset."


class Seen(NamedTuple):
    accepted: bool
    score: float | None
    novelty: float | None
    area_px: int
    centroid_sample: float


class Spread(NamedTuple):
    mean: float
    deviation: float


class Profile(BaseModel):
    kernels: dict[int, int]
    """By lane, as are the rejects."""
    rejects: dict[int, int]
    accepted: dict[str, Spread]
    """By trait. Empty if too few were accepted to tell."""

    @classmethod
    def of(cls, run: Sequence[Seen]) -> Self:
        lanes = [int(one.centroid_sample // LANE_SAMPLES) for one in run]
        traits = {
            "score": [_log_odds(one.score or 0) for one in run if one.accepted],
            "novelty": [one.novelty or 0 for one in run if one.accepted],
            "size": [math.log(one.area_px) for one in run if one.accepted],
        }
        return cls(
            kernels=Counter(lanes),
            rejects=Counter(lane for lane, one in zip(lanes, run, strict=True) if not one.accepted),
            accepted={
                name: Spread(fmean(values), pstdev(values))
                for name, values in traits.items()
                if len(values) >= _FEWEST_ACCEPTED
            },
        )


class _Share(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        return f"{self.part / self.whole:.1%}"


def drifts(now: Profile, usual: Profile) -> Iterator[Alarm]:
    rate, usual_rate = (
        _Share(sum(one.rejects.values()), sum(one.kernels.values())) for one in (now, usual)
    )
    if _differ(rate, usual_rate, _RATE_FACTOR):
        words = f"{rate} of kernels are rejected; {usual_rate} is usual"
        yield _alarm("reject_rate", words, "Look at the product and at the latest rejects.")
    for trait in sorted(now.accepted.keys() & usual.accepted.keys()):
        mean, deviation = usual.accepted[trait]
        shift = (now.accepted[trait].mean - mean) / max(deviation, _LEAST_DEVIATION)
        if abs(shift) > _SHIFT_DEVIATIONS:
            words = f"the {trait} of accepted kernels has moved by {shift:+.1f} usual deviations"
            yield _alarm(trait, words, "Check the product, and take new references.")
    yield from _lanes("kernels", now.kernels, usual.kernels, "Check how the feeder spreads them.")
    yield from _lanes("rejects", now.rejects, usual.rejects, "Clean the window and belt there.")


def _lanes(what: str, now: dict[int, int], usual: dict[int, int], advice: str) -> Iterator[Alarm]:
    """The worst one only: what one lane gains, the others lose."""
    shares = {
        lane: [_Share(one.get(lane, 0), sum(one.values())) for one in (now, usual)]
        for lane in now | usual
    }
    if odd := [lane for lane, (a, b) in shares.items() if _differ(a, b, _LANE_FACTOR)]:
        lane = max(odd, key=lambda lane: _g_statistic(*shares[lane]))
        where = f"samples {lane * LANE_SAMPLES} to {(lane + 1) * LANE_SAMPLES - 1}"
        words = f"{where} have {shares[lane][0]} of the {what}; {shares[lane][1]} is usual"
        yield _alarm(f"lane_{what}", words, advice)


def _alarm(code: str, words: str, advice: str) -> Alarm:
    return Alarm(code=f"drift_{code}", words=words, advice=f"{advice} {_ADVICE}")


def _differ(a: _Share, b: _Share, factor: float) -> bool:
    low, high = sorted((a.part * b.whole, b.part * a.whole))
    return high > factor * low and _g_statistic(a, b) > _BEYOND_CHANCE


def _g_statistic(a: _Share, b: _Share) -> float:
    """Twice the log of how much likelier two shares are than one."""
    together = _Share(a.part + b.part, a.whole + b.whole)
    return 2 * (_log_likelihood(a) + _log_likelihood(b) - _log_likelihood(together))


def _log_likelihood(share: _Share) -> float:
    counts = (share.part, share.whole - share.part)
    return sum(count * math.log(count / share.whole) for count in counts if count)


def _log_odds(score: float) -> float:
    """Scores are stored to six places."""
    return math.log((score + 1e-6) / (1 - score + 1e-6))
