"""The findings, for people."""

from collections.abc import Iterator, Mapping

from beltsort.daemon.bench.subject import Subject
from beltsort.daemon.bench.trial import Trial
from beltsort.daemon.bench.usage import Stage

_MOSTLY = 0.5


def introduction(subject: Subject) -> str:
    bands, samples = subject.shape
    return (
        f"camera  {samples} samples x {bands} bands, {subject.camera_hz:,.0f} lines/s: "
        f"{subject.origin}\nmodel   {subject.model_id}\n"
    )


def stage_table(stages: Mapping[str, Stage]) -> Iterator[str]:
    if not stages:
        return
    yield f"{'stage':<9}{'µs a line':>11}{'µs a kernel':>13}{'x a copy':>10}"
    for name, stage in stages.items():
        per_kernel = "-" if (us := stage["us_per_kernel"]) is None else f"{us:,.0f}"
        yield f"{name:<9}{stage['us_per_line']:>11,.1f}{per_kernel:>13}{stage['copies']:>10.2f}"
    yield ""


def outcome(trial: Trial) -> str:
    if trial.shortfalls:
        return f"{trial.line_rate_hz:>7,.0f} lines/s  not held: {'; '.join(trial.shortfalls)}"
    latency = f"latency {_listed(trial.latency_ms, '.1f')} ms; " if trial.latency_ms else ""
    return (
        f"{trial.line_rate_hz:>7,.0f} lines/s  held: {trial.kernels:,} kernels, "
        f"{trial.rejected:,} rejected; {latency}{trial.cores:.2f} cores, "
        f"{trial.daemon_cores:.2f} without the sender; {trial.pss_mb['total']:,} MB"
    )


def conclusion(subject: Subject, best: Trial, at_its_limit: bool) -> Iterator[str]:
    headroom = best.line_rate_hz / subject.camera_hz
    making = "playing" if subject.source.kind == "replay" else "simulating"
    rate = f"{'' if at_its_limit else 'at least '}{best.line_rate_hz:,.0f} lines/s"
    yield (
        f"\nThis machine holds {rate}, "
        f"{headroom:.1f} x the camera's rate, while also {making} them."
    )
    yield f"cores   {_listed(best.cores_by_process, '.2f')}"
    yield f"memory  {_listed(best.pss_mb, '.0f')} MB"
    if subject.source.kind == "simulator" and best.rejected > _MOSTLY * best.kernels:
        yield (
            "Most simulated kernels were rejected, and rejects cost more. "
            "For a feed like your own, give a capture of it as --capture."
        )


def _listed(figures: Mapping[str, float], style: str) -> str:
    return ", ".join(f"{name} {figure:{style}}" for name, figure in figures.items())
