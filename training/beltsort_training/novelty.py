"""Novelty, for every method: how unlike the class that it was taken for is this kernel?

It reads the spectra themselves, since an encoder is trained to discard whatever does not tell
the known classes apart: the mean, and the oddest spot, where a fragment stuck to a kernel shows.
And it asks only of the likeliest class, so that however varied the rejected classes are, a kernel
taken for a good one must look like a good one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import onnx

from beltsort.arrays import Doubles, Ints
from beltsort_training.data.dataset import Example
from beltsort_training.graphs import part
from beltsort_training.preprocessing import mean_spectra, oddest_spots
from beltsort_training.regions import Region, everywhere, fit_region, regions_graph

THRESHOLD = 1.0
"""Distances are given as multiples of the limit that the training data set."""
FEWEST_EXAMPLES = 3
"""A class with fewer borrows the spread of the commonest accepted one."""
_BRIGHTNESS_WEIGHT = 0.1
"""Light and shade vary far more than chemistry does, and would drown it at full weight."""
_SPOT_SLACK = 1.5
"""Kernels lie apart on a tray. On the belt, a neighbour's edge and shadow make odder spots."""
_BLACK = 1e-9
_GREY = 0.005
"""A few kernels vary most in how pale they are, and grey would lie just further along that axis.
On a logarithmic scale, which ends here, it lies far from any food."""


class Pooled(NamedTuple):
    """All that novelty reads of some kernels. Both are (kernels, bands)."""

    mean_spectra: Doubles
    oddest_spots: Doubles

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Pooled:
        return cls(mean_spectra(examples), oddest_spots(examples))

    def looks(self) -> Doubles:
        """(kernels, bands + 2): each mean spectrum's direction, brightness and colourfulness."""
        lengths = np.linalg.norm(self.mean_spectra, axis=1, keepdims=True) + _BLACK
        directions = self.mean_spectra / lengths
        colours = np.linalg.norm(directions - directions.mean(axis=1, keepdims=True), axis=1)
        sizes = np.hstack([lengths, colours[:, None] + _GREY])
        return np.hstack([directions, _BRIGHTNESS_WEIGHT * np.log(sizes)])


@dataclass(frozen=True, slots=True)
class Novelty:
    """A region for each class, in each of two spaces."""

    of_looks: Sequence[Region]
    of_spots: Sequence[Region]

    def measure(self, pooled: Pooled, probabilities: Doubles) -> Doubles:
        """(kernels,)"""
        looks = pooled.looks()
        by_class = np.maximum(
            [region.distances(looks) for region in self.of_looks],
            [region.distances(pooled.oddest_spots) for region in self.of_spots],
        )
        return np.asarray(by_class[probabilities.argmax(axis=1), np.arange(len(looks))])

    def graphs(self) -> list[onnx.ModelProto]:
        bands, classes = len(self.of_spots[0].centre), len(self.of_spots)
        asked = part(
            f"""
            asked (float[kernels, {bands}] mean_spectrum, float[kernels, {classes}] probabilities)
                => (float[kernels, {bands + 2}] look, int64[kernels] likeliest) {{
                norm = ReduceL2(mean_spectrum, second_axis)
                length = Add(norm, black)
                direction = Div(mean_spectrum, length)
                level = ReduceMean(direction, second_axis)
                tint = Sub(direction, level)
                tint_length = ReduceL2(tint, second_axis)
                colour = Add(tint_length, grey)
                sizes = Concat <axis = 1> (length, colour)
                log_sizes = Log(sizes)
                weighted = Mul(log_sizes, brightness_weight)
                look = Concat <axis = 1> (direction, weighted)
                likeliest = ArgMax <axis = 1, keepdims = 0> (probabilities)
            }}""",
            black=_BLACK,
            grey=_GREY,
            brightness_weight=_BRIGHTNESS_WEIGHT,
            second_axis=[1],
        )
        farther = part(
            """
            farther (float[kernels] look_distance, float[kernels] spot_distance)
                => (float[kernels] novelty) { novelty = Max(look_distance, spot_distance) }"""
        )
        return [
            asked,
            regions_graph(self.of_looks, "look", "likeliest", "look_distance"),
            regions_graph(self.of_spots, "oddest_spot", "likeliest", "spot_distance"),
            farther,
        ]


def fit_novelty(pooled: Pooled, targets: Ints, units: Ints, accepted: Collection[int]) -> Novelty:
    members = [targets == target for target in range(targets.max() + 1)]
    commonest = max(accepted, key=lambda target: members[target].sum())
    looks, spots = pooled.looks(), pooled.oddest_spots
    fitted = {
        target: fit_region(looks[own], units[own])
        for target, own in enumerate(members)
        if own.sum() >= FEWEST_EXAMPLES or target == commonest
    }
    of_looks = [
        fitted.get(target) or replace(fitted[commonest], centre=looks[own].mean(axis=0))
        for target, own in enumerate(members)
    ]
    # An object of one spectrum has no spot, and says nothing of how odd a spot may be.
    spotted = [own & spots.any(axis=1) for own in members]
    of_spots = [
        fit_region(spots[own], units[own], _SPOT_SLACK)
        if own.sum() >= FEWEST_EXAMPLES
        else everywhere(spots.shape[1])
        for own in spotted
    ]
    return Novelty(of_looks, of_spots)
