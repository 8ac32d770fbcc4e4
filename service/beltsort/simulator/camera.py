"""The simulated camera: raw lines of a scene, in any order and any size of block."""

import math
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats
from beltsort.simulator import loops
from beltsort.simulator.belt import Belt
from beltsort.simulator.looks import Look, Looks
from beltsort.simulator.materials import BELTS, Material, absorbance
from beltsort.simulator.profiles import Profile
from beltsort.simulator.scene import Scene
from beltsort.simulator.sensor import Sensor
from beltsort.simulator.spectra import TERMS
from beltsort.simulator.texture import texture

_LOOP_LINES = 1000
"""The belt's own pattern comes round again after this many lines."""
_STEP_LINES = 16
# The references' exposures are numbered far from the stream's, so that their noise is their own.
_DARK, _WHITE = 2**58, 2**59


class SimulatedCamera:
    """Every method returns fresh counts, (lines, bands, samples). Give each thread its own."""

    def __init__(self, scene: Scene) -> None:
        self.profile = scene.profile
        self.belt = Belt(scene)
        self.sensor = Sensor(scene)
        self._looks = Looks(scene)
        self._in_view: dict[int, Look] = {}
        self._belt_spectrum, self._belt_brightness = _surface(BELTS[scene.belt], self.profile)
        self.lines(0, 1)  # Compiles now, or a live stream would stall at its start.

    def dark(self, lines: int) -> NDArray[np.uint16]:
        return self.lines(_DARK, lines, light=0, tile=True)

    def white(self, lines: int) -> NDArray[np.uint16]:
        return self.lines(_WHITE, lines, tile=True)

    def lines(
        self, first_line: int, count: int, light: float = 1, tile: bool = False, blur_px: float = 0
    ) -> NDArray[np.uint16]:
        """With a share of the usual `light`, and perhaps the white tile over the belt."""
        block = np.empty((count, len(self._belt_spectrum), self.profile.samples), np.uint16)
        optics = _optics(light, blur_px)
        for offset in range(0, count, _STEP_LINES):
            start, step = first_line + offset, block[offset : offset + _STEP_LINES]
            view = self._tile(len(step)) if tile else self._view(start, start + len(step))
            self.sensor.expose(view, optics, start, step)
        return block

    def _view(self, start: int, stop: int) -> loops.View:
        brightness = self._belt_brightness[np.arange(start, stop) % _LOOP_LINES]
        # An object's blurred edge reaches one pixel beyond its box.
        pieces = self.belt.pieces(start - 1, stop)
        looks = [self._in_view.get(piece.truth.id) or self._looks.of(piece) for piece in pieces]
        self._in_view = {piece.truth.id: look for piece, look in zip(pieces, looks, strict=True)}
        corners = [
            (each.truth.first_line - 1 - start, each.truth.first_sample - 1) for each in pieces
        ]
        return _compose(self._belt_spectrum, brightness, looks, corners)

    def _tile(self, lines: int) -> loops.View:
        white = np.ones((lines, self.profile.samples), np.float32)
        return _compose(np.ones_like(self._belt_spectrum), white, [], [])


def _compose(
    spectrum: Floats, brightness: Floats, looks: list[Look], corners: list[tuple[int, int]]
) -> loops.View:
    """A background with looks on it, each at a (line, sample) counted from the view's start."""
    lines, columns = len(brightness), sum(look.weights.shape[2] for look in looks)
    weights = np.empty((lines, TERMS + 1, columns), np.float32)
    places, column = [], 0
    for look, (top, left) in zip(looks, corners, strict=True):
        height, _, width = look.weights.shape
        first, stop = max(top, 0), min(top + height, lines)
        weights[first:stop, :, column : column + width] = look.weights[first - top : stop - top]
        places.append((first, stop, left, width, column))
        column += width
    spectra = np.array([look.spectra for look in looks], np.float32)
    spectra = spectra.reshape(len(looks), len(spectrum), TERMS)
    return loops.View(spectrum, brightness, np.array(places, int).reshape(-1, 5), spectra, weights)


@lru_cache(maxsize=1)
def _optics(light: float, blur_px: float) -> Floats:
    """The shares in which one pixel's light falls on the samples around it."""
    taps = 2 * math.ceil(4 * blur_px) + 1
    return np.asarray(light * cv2.getGaussianKernel(taps, blur_px).ravel(), np.float32)


def _surface(belt: Material, profile: Profile) -> tuple[Floats, Floats]:
    """The bare belt's spectrum, (bands,), and its brightness about 1, (lines, samples)."""
    nm = np.array(profile.wavelengths_nm, np.float32)
    spectrum = belt.albedo * np.exp(-absorbance(belt.bands, nm))
    shape = _LOOP_LINES, profile.samples
    weave, wear = texture(shape, (0.8, 0.8), seed=4), texture(shape, (80, 4), seed=5)
    # Dust and scuffs show more on a dark belt.
    brightness = 1 + (weave + wear) * (0.005 / belt.albedo**0.7)
    return np.asarray(spectrum, np.float32), np.asarray(brightness, np.float32)
