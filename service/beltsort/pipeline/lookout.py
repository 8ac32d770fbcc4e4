"""Watches the light, so that a blind camera never looks like an empty belt.

The yardstick is the belt's brightness when it was first seen under the white reference in force.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

from beltsort.arrays import Floats, Ints, Lines, read_only
from beltsort.pipeline.belt import SEAM_LINES
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.probe import Probe, mask_wavelengths

NO_LIGHT = 0.008
"""The blackest belt reflects a few times this."""
WHITE = 0.97
"""The whitest belt reflects less than this somewhere in its spectrum."""
ZONES = 8
"""Lamps fail one at a time, so the view is watched in parts."""
WARNING = 0.4
"""The share of the allowed drift at which the alarm comes."""
_LIT, _DIM, _DARK, _TILE = range(4)
_CAUSES = {
    _DIM: "the belt has become too dark; check the lamps and the window, or take a new white",
    _DARK: "the camera sees no light; check the lamps, the shutter and the lens cap",
    _TILE: "the white tile is in view; take it away, or after a change of belt take a new white",
}
_TOO_BRIGHT = "the belt has become too bright; clean it and check the lamps, or take a new white"


class Limits(NamedTuple):
    max_drift: float
    dim_lines: int
    """Darker than the belt for longer than this is no object."""
    steady_lines: int
    """After a fault, the light must be right for this long."""


class Lookout:
    """Without a `usual` belt it takes the first that the finder learns, and tells `keep`."""

    def __init__(
        self,
        calibration: Calibration,
        limits: Limits,
        usual: Floats | None,
        keep: Callable[[Floats], None],
    ) -> None:
        self._keep = keep
        self.fault: str | None = None
        self.light: float | None = None
        """The belt's brightness over its usual one, in the part of the view that is most off."""
        self.usual = usual
        """(samples,): the yardstick."""
        self._probe = Probe(calibration, mask_wavelengths(calibration.wavelengths_nm))
        self._limits, self._darkest = limits, 1 - limits.max_drift
        self._unknown = np.zeros(len(calibration.live), np.float32)
        self._zones = _zones(self._unknown if usual is None else usual)
        self._dim_lines = self._blind_lines = 0
        self._trial: list[Floats] = []
        self._trial_lines, self._last_level = 0, 0.0
        self._lines_on_white = self._white_lines = 0

    @property
    def drifting(self) -> bool:
        return _nearness(self.light or 1) < 1 - WARNING * self._limits.max_drift

    def admit(self, lines: Lines) -> list[slice]:
        """The runs of these lines in which kernels can be told from the belt."""
        looks = self._probe(read_only(lines))
        states = np.empty(len(lines), np.int64)
        usual = self._unknown if self.usual is None else self.usual
        odd = _classify(looks, usual, self._darkest, states)
        if self.usual is None and not self.fault:
            # Kernels on a white tray must not be taken for the tile: `compare` decides.
            white = (looks > WHITE).all(axis=1).mean(axis=1)
            self._lines_on_white += int(((white > 0.1) & (white < 0.95)).sum())
            self._white_lines += int((states == _TILE).sum())
            states[states == _TILE] = _LIT
        if not odd and not self.fault:
            self._dim_lines, self._blind_lines = max(self._dim_lines - len(lines), 0), 0
            return [slice(0, len(lines))]
        usable = [self._step(*line) for line in zip(states.tolist(), looks, strict=True)]
        edges = np.flatnonzero(np.diff(usable, prepend=False, append=False)).tolist()
        return list(map(slice, edges[::2], edges[1::2], strict=True))

    def compare(self, belt: Floats) -> bool:
        """Whether the (samples,) brightness that the finder takes for belt is near the usual."""
        if self.usual is None:
            tile = self._white_lines and self._lines_on_white <= SEAM_LINES
            if self.fault or tile or np.median(belt) < NO_LIGHT:
                self._give_up(self.fault or _CAUSES[_TILE if tile else _DARK])
                return False
            self.usual, self._zones = belt, _zones(belt)
            self._keep(belt)
        ratios = np.sort(belt[self._zones] / self.usual[self._zones])
        medians = ratios[:, ratios.shape[1] // 2].clip(1e-3).tolist()
        light = self.light = min(medians, key=_nearness)
        if _nearness(light) < self._darkest:
            self._give_up(_CAUSES[_DIM] if light < 1 else _TOO_BRIGHT)
        return _nearness(light) >= self._darkest

    def _step(self, state: int, look: Floats) -> bool:
        if self.fault:
            self._try_again(state, look)
            return False
        self._dim_lines = max(self._dim_lines + (1 if state == _DIM else -1), 0)
        self._blind_lines = self._blind_lines + 1 if state >= _DARK else 0
        # A few black lines may be a seam. They are unseen, but no fault.
        if self._blind_lines > SEAM_LINES or self._dim_lines > self._limits.dim_lines:
            self._give_up(_CAUSES[state])
        return state < _DARK and not self.fault

    def _give_up(self, cause: str) -> None:
        self.fault, self._trial, self._trial_lines, self._last_level = cause, [], 0, 0
        self._dim_lines = self._blind_lines = self._lines_on_white = self._white_lines = 0

    def _try_again(self, state: int, look: Floats) -> None:
        if state >= _DARK:
            self._give_up(_CAUSES[state])
            return
        self._trial_lines += 1
        if self._trial_lines % -(-self._limits.steady_lines // 32) == 0:
            self._trial.append(look.mean(axis=0))
        if self._trial_lines >= self._limits.steady_lines:
            brightness, self._trial, self._trial_lines = np.array(self._trial), [], 0
            if self._is_right(brightness):
                self.fault = self.light = None
            elif state == _DIM:
                self.fault = _CAUSES[_DIM]

    def _is_right(self, brightness: Floats) -> bool:
        """Whether belt shows all across these (lines, samples), well inside the limits."""
        if self.usual is None:
            # A lamp that is still warming up must not set the yardstick.
            before, self._last_level = self._last_level, float(np.median(brightness))
            return abs(self._last_level - before) < 0.02 * before
        least = 1 - 0.8 * self._limits.max_drift
        usual = (brightness > least * self.usual) & (least * brightness < self.usual)
        return bool((usual[:, self._zones].mean(axis=(0, 2)) > 0.25).all())


def _nearness(ratio: float) -> float:
    return min(ratio, 1 / ratio)


def _zones(usual: Floats) -> Ints:
    """(zones, samples): the parts of the view, less the samples that are black anyway."""
    lit = np.flatnonzero(usual >= NO_LIGHT)
    zones = min(ZONES, len(lit) // 8 + 1)
    return lit[: len(lit) // zones * zones].reshape(zones, -1)


@njit(cache=True)
def _classify(looks: Floats, usual: Floats, darkest: float, states: Ints) -> int:
    """Writes each line's state from every fourth sample, and counts those that are not lit."""
    channels, samples = looks.shape[1], looks.shape[2]
    for line in range(len(looks)):
        total = 0.0
        count = darker = right = white = 0
        for s in range(0, samples, 4):
            level, low, high = 0.0, np.inf, -np.inf
            for channel in range(channels):
                value = looks[line, channel, s]
                level, low, high = level + value / channels, min(low, value), max(high, value)
            total, count = total + level, count + 1
            known = usual[s] >= NO_LIGHT
            outshines = known and darkest * level > usual[s]
            darker += known and level < darkest * usual[s]
            right += known and level >= darkest * usual[s] and not outshines
            # The tile looks like the white reference; under a tired lamp, like a dimmer one.
            as_white = usual[s] < WHITE * WHITE and low > WHITE
            white += as_white or (outshines and low > 0.7 and high < 1.05 * low)
        if total < NO_LIGHT * count:
            states[line] = _DARK
        elif white > 0.9 * count:
            states[line] = _TILE
        else:
            states[line] = _DIM if 2 * darker > count and darker > 3 * right else _LIT
    return int(np.count_nonzero(states))
