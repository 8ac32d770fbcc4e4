"""Watches the light, so that a blind camera never looks like an empty belt.

The yardstick is the belt's brightness when it was first seen under the white reference in force.
Like the finder, the lookout goes by line numbers, and blocks make no difference to it.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from beltsort.arrays import Floats, Ints, Lines
from beltsort.pipeline.belt import SEAM_LINES
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.probe import Probe, mask_wavelengths

NO_LIGHT = 0.008
"""The blackest belt reflects a few times this."""
ZONES = 8
"""Lamps fail one at a time, so the view is watched in parts."""
WARNING = 0.4
"""The share of the allowed drift at which the alarm comes."""
_LIT, _DIM, _DARK, _TILE = range(4)
_CAUSES = {
    _DIM: "the belt is far darker than it was; check the lamps, or take a new white",
    _DARK: "the camera sees no light; check the lamps, the shutter and the lens cap",
    _TILE: "the white tile is in view; take it away",
}


class Limits(NamedTuple):
    max_drift: float
    dim_lines: int
    """Darker than the belt for longer than this is no object."""
    steady_lines: int
    """After a fault, the light must be right for this long."""


class Lookout:
    def __init__(self, calibration: Calibration, usual: Floats | None, limits: Limits) -> None:
        self.fault: str | None = None
        self.light: float | None = None
        """The belt's brightness over its usual one, in the part of the view that is most off."""
        self.usual = usual
        """(samples,): the yardstick."""
        self._probe = Probe(calibration, mask_wavelengths(calibration.wavelengths_nm))
        self._limits, self._darkest = limits, 1 - limits.max_drift
        self._unknown = np.zeros(len(calibration.live), np.float32)
        self._dim_lines = self._blind_lines = 0
        self._trial: list[Floats] = []
        self._trial_lines, self._last_level = 0, 0.0

    @property
    def alarm(self) -> str | None:
        light = self.light or 1
        if self.fault or min(light, 1 / light) > 1 - WARNING * self._limits.max_drift:
            return None
        return "the belt's brightness has drifted; clean window and belt, and take a new white"

    def admit(self, lines: Lines) -> list[slice]:
        """The runs of these lines in which kernels can be told from the belt."""
        looks = self._probe(lines)
        states = np.empty(len(lines), np.int64)
        usual = self._unknown if self.usual is None else self.usual
        if not _classify(looks, usual, self._darkest, states) and not self.fault:
            self._dim_lines, self._blind_lines = max(self._dim_lines - len(lines), 0), 0
            return [slice(0, len(lines))]
        usable = [self._step(*line) for line in zip(states.tolist(), looks, strict=True)]
        edges = np.flatnonzero(np.diff(usable, prepend=False, append=False)).tolist()
        return list(map(slice, edges[::2], edges[1::2]))

    def compare(self, belt: Floats) -> None:
        """Takes the (samples,) brightness that the finder has come to think of as belt."""
        if self.usual is None:
            self.usual = belt
        ratios = [
            float(belt[zone].sum() / self.usual[zone].sum()) for zone in _zones(self.usual)
        ] or [0]
        light = self.light = max(min(ratios, key=lambda r: min(r, 1 / max(r, 1e-6))), 1e-6)
        if min(light, 1 / light) < self._darkest:
            self._give_up(
                f"the belt has become too {'dark' if light < 1 else 'bright'} since the white "
                "reference; check the lamps and the window, or take a new white"
            )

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
        self._dim_lines = self._blind_lines = 0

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
            elif self.usual is not None and self.fault in _CAUSES.values():
                self.fault = _CAUSES[_DIM] if state == _DIM else self.fault

    def _is_right(self, brightness: Floats) -> bool:
        """Whether belt shows all across these (lines, samples), well inside the limits."""
        if self.usual is None:
            # A lamp that is still warming up must not set the yardstick.
            before, self._last_level = self._last_level, float(np.median(brightness))
            return abs(self._last_level - before) < 0.02 * before
        least = 1 - 0.8 * self._limits.max_drift
        usual = (brightness > least * self.usual) & (least * brightness < self.usual)
        return all(usual[:, zone].mean() > 0.25 for zone in _zones(self.usual))


def _zones(usual: Floats) -> list[Ints]:
    """The samples of each part of the view, less those that are black anyway."""
    lit = np.flatnonzero(usual >= NO_LIGHT)
    return [zone for zone in np.array_split(lit, ZONES) if len(zone)]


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
            as_white = low > 0.96 and high < 1.04
            white += as_white or (outshines and low > 0.7 and high < 1.05 * low)
        if total < NO_LIGHT * count:
            states[line] = _DARK
        elif white > 0.9 * count:
            states[line] = _TILE
        else:
            states[line] = _DIM if 2 * darker > count and darker > 3 * right else _LIT
    return np.count_nonzero(states)
