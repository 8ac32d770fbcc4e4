"""Verdicts for tests that have no camera."""

from dataclasses import replace

from beltsort.verdict import Decision, Ejection, Reason, Verdict

_ACCEPTED = Verdict(
    first_line=5_000_000_000,
    last_line=5_000_000_040,
    first_sample=100,
    last_sample=131,
    centroid_line=5_000_000_020.123,
    centroid_sample=115.25,
    area_px=1003,
    decision=Decision.ACCEPT,
    reason=Reason.MODEL,
    label="good",
    score=0.0123456789,
    novelty=0.612,
    model="simulated-proto-ds-0123456789ab",
    calibration="ba9876543210",
    stream="5f0c1f0e6a6d4c0e9a3b7d2e1c4f8a90",
    latency_ms=4.321,
)


def accepted(**fields):
    return replace(_ACCEPTED, **fields)


def rejected(**fields):
    return accepted(**{"decision": Decision.REJECT, "label": "stale", "score": 0.98} | fields)


def scheduled(**fields):
    return rejected(ejection=Ejection.SCHEDULED, **fields)


def store(writer, *verdicts):
    for verdict in verdicts:
        writer.add(verdict)
    writer.commit()
