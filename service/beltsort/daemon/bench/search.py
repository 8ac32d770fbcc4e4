"""Finds the highest line rate that is held."""

from collections.abc import Callable, Iterator

from beltsort.daemon.bench.trial import Trial

_PRECISION = 1.1
"""The search ends when a rate that was held and one that was not are this close."""
_SLOWEST = 1 / 8
"""The search gives up below this share of the rate at which it began."""


def search(attempt: Callable[[float], Trial], line_rate_hz: float) -> Iterator[Trial]:
    """Doubles or halves the rate until the outcome turns, then closes in."""
    held_hz = failed_hz = 0.0
    slowest_hz = _SLOWEST * line_rate_hz
    while line_rate_hz >= slowest_hz:
        trial = attempt(round(line_rate_hz))
        yield trial
        if trial.shortfalls:
            failed_hz = line_rate_hz
        else:
            held_hz = line_rate_hz
        if failed_hz and failed_hz <= _PRECISION * held_hz:
            return
        line_rate_hz = (held_hz + failed_hz) / 2 if failed_hz else 2 * held_hz
