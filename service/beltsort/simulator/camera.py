"""The simulated camera: raw lines of a scene, in any order and any size of block."""

import cv2
import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats
from beltsort.simulator import loops
from beltsort.simulator.belt import Belt
from beltsort.simulator.looks import RUN_PX, Look, Looks
from beltsort.simulator.materials import BELTS, Material, absorbance
from beltsort.simulator.profiles import Profile
from beltsort.simulator.scene import Scene
from beltsort.simulator.sensor import Sensor
from beltsort.simulator.texture import texture

_LOOP_LINES = 1000
"""The belt's own pattern comes round again after this many lines."""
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
        padded = len(self._belt_spectrum), self.profile.samples + RUN_PX
        self._reflectance = np.zeros(padded, np.float32)
        self._compile()

    def dark(self, lines: int) -> NDArray[np.uint16]:
        return self._reference(0, _DARK, lines)

    def white(self, lines: int) -> NDArray[np.uint16]:
        return self._reference(1, _WHITE, lines)

    def lines(
        self, first_line: int, count: int, light: float = 1, tile: bool = False, blur_px: float = 0
    ) -> NDArray[np.uint16]:
        """With a share of the usual `light`, and perhaps the white tile over the belt."""
        block = self._block(count)
        for index in range(count):
            if tile:
                self._reflectance.fill(1)
            else:
                self._view(first_line + index)
            if blur_px:
                in_view = self._reflectance[:, : self.profile.samples]
                in_view[:] = cv2.GaussianBlur(in_view, (0, 1), blur_px)
            if light != 1:
                self._reflectance *= light
            self.sensor.expose(self._reflectance, first_line + index, block[index])
        return block

    def _view(self, line: int) -> None:
        """Put the belt and the objects on it into `_reflectance`."""
        loops.lay(self._reflectance, self._belt_spectrum, self._belt_brightness[line % _LOOP_LINES])
        in_view = {}
        # An object's blurred edge reaches one pixel beyond its box.
        for piece in self.belt.pieces(line - 1, line + 1):
            truth = piece.truth
            look = in_view[truth.id] = self._in_view.get(truth.id) or self._looks.of(piece)
            weights = look.weights[line - truth.first_line + 1]
            loops.paint(self._reflectance, truth.first_sample - 1, look.spectra, weights)
        self._in_view = in_view

    def _reference(self, reflectance: float, exposure: int, lines: int) -> NDArray[np.uint16]:
        block = self._block(lines)
        self._reflectance.fill(reflectance)
        for index in range(lines):
            self.sensor.expose(self._reflectance, exposure + index, block[index])
        return block

    def _block(self, lines: int) -> NDArray[np.uint16]:
        return np.empty((lines, len(self._belt_spectrum), self.profile.samples), np.uint16)

    def _compile(self) -> None:
        """Now, or a live stream would stall when its first object came into view."""
        no_bands = self._reflectance[:0]
        loops.paint(self._reflectance, 0, no_bands, no_bands)
        self.lines(0, 1)


def _surface(belt: Material, profile: Profile) -> tuple[Floats, Floats]:
    """The bare belt's spectrum, (bands,), and its brightness about 1, (lines, samples)."""
    nm = np.array(profile.wavelengths_nm, np.float32)
    spectrum = belt.albedo * np.exp(-absorbance(belt.bands, nm))
    shape = _LOOP_LINES, profile.samples
    weave, wear = texture(shape, (0.8, 0.8), seed=4), texture(shape, (80, 4), seed=5)
    # Dust and scuffs show more on a dark belt.
    brightness = 1 + (weave + wear) * (0.005 / belt.albedo**0.7)
    return np.asarray(spectrum, np.float32), np.asarray(brightness, np.float32)
