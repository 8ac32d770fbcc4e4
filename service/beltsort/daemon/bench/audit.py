"""Goes through a finished run's records."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import quantiles

from beltsort.config import Config
from beltsort.records.reader import Reader
from beltsort.verdict import Decision, Ejection, Reason, Verdict


@dataclass(frozen=True, kw_only=True)
class Audit:
    shortfalls: list[str]
    """Why the rate was not held. Empty if it was."""
    kernels: int
    rejected: int
    latency_ms: dict[str, float]


def audit(config: Config, lines: int, lines_lost: int) -> Audit:
    with Reader(config.line.state_dir) as reader:
        latencies_ms, rejected, troubles = [], 0, Counter[str]()
        for verdict in _stored(reader):
            latencies_ms.append(verdict.latency_ms or 0)
            rejected += verdict.decision is Decision.REJECT
            if verdict.reason in (Reason.OVERLOAD, Reason.ERROR):
                troubles[f"rejected for {verdict.reason}"] += 1
            troubles["missed"] += verdict.ejection is Ejection.MISSED
        troubles["lines lost"] = lines_lost
        shortfalls = [f"{count:,} {trouble}" for trouble, count in troubles.items() if count]
        if fall := _early_fall(reader):
            shortfalls.append(f"not ready throughout ({fall})")
        if not shortfalls and (differing := _differing(config, lines, reader)):
            shortfalls.append(f"{differing:,} decisions differ from those made at leisure")
    kernels, latency_ms = len(latencies_ms), _spread(latencies_ms)
    return Audit(shortfalls=shortfalls, kernels=kernels, rejected=rejected, latency_ms=latency_ms)


def _stored(reader: Reader) -> Iterator[Verdict]:
    after = 0
    while page := reader.verdicts(after, limit=1000):
        yield from page
        after = page[-1].id or 0


def _early_fall(reader: Reader) -> str | None:
    """`ready` should rise once, and fall only when the stream ends."""
    changes = [event for event in reader.events(limit=10_000) if event.kind.endswith("ready")]
    falls = [after.detail for before, after in pairwise(changes) if before.kind == "ready"]
    if not falls:
        return changes[-1].detail
    return None if "stream has ended" in str(falls[0]) else falls[0]


def _spread(values: list[float]) -> dict[str, float]:
    if len(values) < 2:
        return {}
    cuts = quantiles(values, n=1000, method="inclusive")
    marks = {"p50": cuts[499], "p99": cuts[989], "p99.9": cuts[998], "max": max(values)}
    return {name: round(value, 2) for name, value in marks.items()}


def _differing(config: Config, lines: int, reader: Reader) -> int:
    def essence(verdict: Verdict | None) -> object:
        return verdict and (verdict.centroid_line, verdict.centroid_sample, verdict.decision)

    pairs = zip_longest(_stored(reader), _at_leisure(config, lines))
    return sum(essence(live) != essence(again) for live, again in pairs)


def _at_leisure(config: Config, lines: int) -> Iterator[Verdict]:
    """The same lines through the pipeline alone, in other blocks and with no clock."""
    from beltsort.daemon.bench.offstage import Offstage
    from beltsort.model.cores import load_for_a_line
    from beltsort.pipeline.judge import Judge

    assert config.model.path
    offstage = Offstage(config)
    judge = Judge(load_for_a_line(config.model.path, config.model.provider), offstage.calibration)
    finder = judge.finder(config.line.max_object_lines(offstage.camera.line_rate_hz))
    for line, block in offstage.blocks(lines):
        yield from judge.judge_all(finder.push(line, block).kernels)
    yield from judge.judge_all(finder.finish().kernels)
