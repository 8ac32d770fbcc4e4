import numpy as np
import pytest

from beltsort.records.drift import Profile, Seen, drifts
from beltsort.records.usual import LEARNED_FROM, RUN


def profile(
    seed, kernels=RUN, rate=0.05, log_odds=-8, novelty=0.6, area_px=1000, blocked=False, dirty=False
):
    random = np.random.default_rng(seed)
    samples = random.uniform(32 * blocked, 640, kernels)
    accepted = random.random(kernels) > np.where(dirty & (samples // 32 == 3), 0.4, rate)
    scores = 1 / (1 + np.exp(-random.normal(log_odds, 2, kernels)))
    novelties = random.normal(novelty, 0.1, kernels)
    areas = random.lognormal(np.log(area_px), 0.2, kernels).astype(int)
    return Profile.of(list(map(Seen, accepted, scores, novelties, areas, samples, strict=True)))


USUAL = profile(0, LEARNED_FROM)


def test_chance_raises_no_alarm():
    assert [alarm for seed in range(1, 150) for alarm in drifts(profile(seed), USUAL)] == []


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"rate": 0.11}, "reject_rate", "of kernels are rejected"),
        ({"rate": 0.01}, "reject_rate", "of kernels are rejected"),
        ({"log_odds": -6.5}, "score", "moved by +"),
        ({"novelty": 0.68}, "novelty", "moved by +0.8"),
        ({"area_px": 850}, "size", "moved by -"),
        ({"blocked": True}, "lane_kernels", "samples 0 to 31 have 0.0%"),
        ({"dirty": True}, "lane_rejects", "samples 96 to 127"),
    ],
)
def test_each_drift_raises_its_own_alarm(change, code, words):
    (alarm,) = drifts(profile(1, **change), USUAL)
    assert alarm.code == f"drift_{code}"
    assert words in alarm.words
