"""How long a model takes on this machine, and what a line can therefore ask of it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from beltsort.model.session import Model

MOST_BUSY = 0.6
"""The share of the inspector's time that the model may take. Kernels must be found too."""
REFERENCE_KERNELS_PER_S, REFERENCE_BUDGET_S = 100, 0.5
"""An FX17 at full rate, with nozzles half a second from its scan line."""
_SPARE = 1.5
"""A batch starts only with this many times its usual duration in hand."""
_USUAL_AREA_PX, _LARGEST_SIDE = 1000, 192
_FEWEST_RUNS, _MOST_RUNS, _ENOUGH_S = 3, 30, 0.3
_SHORTEST_S = 1e-6
"""Some systems' clocks tick too coarsely to see a small model run at all."""


@dataclass(frozen=True, slots=True)
class Pace:
    seconds: Mapping[int, float]
    """For a batch of each size that the model runs."""

    @classmethod
    def of(cls, model: Model) -> Self:
        """Timed on a kernel of the usual size. The best run counts: others met cold caches."""
        card = model.card
        side_px = min(1.3 * (card.finding.usual_area_px or _USUAL_AREA_PX) ** 0.5, _LARGEST_SIDE)
        mask = np.ones((int(side_px) // card.sampling.bin_px + 1,) * 2, np.float32)
        cube = mask[..., None] * np.linspace(0.3, 0.6, len(card.wavelengths_nm), dtype=np.float32)
        # A line starts with all its processes busy, and their turns are not the model's time.
        clock = time.thread_time if model.provider == "cpu" else time.perf_counter
        seconds = {}
        for size in model.batch_sizes:
            runs: list[float] = []
            while len(runs) < (_FEWEST_RUNS if sum(runs) > _ENOUGH_S else _MOST_RUNS):
                start = clock()
                model.run_batch([(cube, mask)] * size)
                runs.append(clock() - start)
            seconds[size] = max(min(runs), _SHORTEST_S)
        return cls(seconds)

    def batch(self, waiting: int, seconds_left: float) -> int:
        """How many of the waiting kernels to run now, if the first is due in `seconds_left`.

        A batch never waits to fill. 0 means that it is too late for the first even alone.
        """
        return min(waiting, max(self._sizes_within(seconds_left), default=0))

    def kernels_per_s(self, budget_s: float) -> float:
        """The load that it can bear, if no kernel may wait longer than `budget_s`."""
        # A kernel may have to wait for one batch before its own.
        sizes = self._sizes_within(budget_s / 2)
        return MOST_BUSY * max((size / self.seconds[size] for size in sizes), default=0)

    def too_slow(self, kernels_per_s: float, budget_s: float) -> str | None:
        """Why a line of this load cannot be ready with the model, if it cannot."""
        bears = self.kernels_per_s(budget_s)
        if bears >= kernels_per_s:
            return None
        cost = f"the model is too slow: it takes {1000 * self.seconds[1]:.3g} ms a kernel"
        if not bears:
            return (
                f"{cost}, and the valves leave {1000 * budget_s:.3g} ms; train a smaller one "
                "(--size compact), slow the belt, or move the nozzles further off"
            )
        return (
            f"{cost}, enough for {bears:.3g} kernels/s, and the line brings {kernels_per_s:.3g}; "
            "train a smaller one (--size compact), slow the belt, or give the true load as "
            "`line.kernels_per_s`"
        )

    def _sizes_within(self, seconds: float) -> list[int]:
        return [size for size, takes in self.seconds.items() if _SPARE * takes <= seconds]
