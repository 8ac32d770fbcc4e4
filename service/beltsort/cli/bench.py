import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, echo

if TYPE_CHECKING:
    from beltsort.daemon.bench.trial import Trial

_PRECISION = 1.1
"""The search ends when a rate that was held and one that was not are this close."""
_SLOWEST_HZ = 80


def bench(
    camera: Annotated[str, Option(help="The camera to simulate: fx17 or n17e.")] = "fx17",
    model: Annotated[
        Path | None, Option(metavar="DIR", show_default="the demo model", help="The model to run.")
    ] = None,
    rate: Annotated[
        float | None,
        Option(
            min=10, max=30_000, show_default="a search", help="Try only this many lines a second."
        ),
    ] = None,
    seconds: Annotated[float, Option(min=3, help="How long each rate must be held.")] = 8,
    as_json: Annotated[bool, Option("--json", help="Print each trial as a line of JSON.")] = False,
) -> None:
    """Measure the line rate and latency that this machine holds on the simulated reference load."""
    from beltsort.daemon.bench.trial import run_trial
    from beltsort.daemon.demo import demo_model, demo_rate_hz
    from beltsort.daemon.signals import StopRequest

    camera, stop = camera.lower(), StopRequest()
    first_hz, folder = demo_rate_hz(camera), model or demo_model(camera)

    def attempt(line_rate_hz: float) -> "Trial":
        echo(f"Trying {line_rate_hz:,.0f} lines/s for {seconds:g} s...", err=True)
        return run_trial(camera, folder, line_rate_hz, seconds, stop.__bool__)

    held_hz = 0.0
    for trial in [attempt(rate)] if rate else _search(attempt, first_hz):
        print(json.dumps(asdict(trial)) if as_json else _described(trial), flush=True)
        held_hz = held_hz if trial.shortfalls else max(held_hz, trial.line_rate_hz)
    if not held_hz:
        raise Exit(1)
    if not (rate or as_json):
        print(f"This machine holds {held_hz:,.0f} lines/s, while also simulating them.")


def _search(attempt: Callable[[float], "Trial"], line_rate_hz: float) -> Iterator["Trial"]:
    """Doubles or halves the rate until the outcome turns, then closes in."""
    held_hz = failed_hz = 0.0
    while line_rate_hz >= _SLOWEST_HZ:
        trial = attempt(round(line_rate_hz))
        yield trial
        if trial.shortfalls:
            failed_hz = line_rate_hz
        else:
            held_hz = line_rate_hz
        if failed_hz and failed_hz <= _PRECISION * held_hz:
            return
        line_rate_hz = (held_hz + failed_hz) / 2 if failed_hz else 2 * held_hz


def _described(trial: "Trial") -> str:
    if trial.shortfalls:
        return f"{trial.line_rate_hz:>7,.0f} lines/s  not held: {'; '.join(trial.shortfalls)}"
    latency = ", ".join(f"{name} {ms:.1f}" for name, ms in trial.latency_ms.items())
    memory = ", ".join(f"{name} {mb:.0f}" for name, mb in trial.memory_mb.items())
    return (
        f"{trial.line_rate_hz:>7,.0f} lines/s  held: {trial.kernels:,} kernels; "
        f"latency {latency} ms; {trial.cores:.2f} cores; memory {memory} MB"
    )
