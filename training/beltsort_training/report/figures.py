"""The report's pictures, each as the address of an SVG image that holds its own data.

No user's text is drawn in them: the page names the classes' colours.
"""

import base64
import io
from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from beltsort.arrays import Doubles, Floats, Ints
from beltsort.model.card import Card
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.evaluation.trial import Trial
from beltsort_training.preprocessing import mean_spectra

# Okabe and Ito's, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_INK = "#333333"
_WAVELENGTH = "wavelength (nm)"


def colour_of(target: int) -> str:
    return _COLOURS[target % len(_COLOURS)]


def trade_off(trial: Trial, threshold: float) -> str:
    """Missed defects against good product lost, at every threshold. Foreign objects always go."""
    axes = _axes("good product lost", "bad kernels missed")
    scores = np.where(trial.foreign, np.inf, trial.scores)
    good, bad = np.sort(scores[~trial.bad]), np.sort(scores[trial.bad])
    cuts = np.array([threshold, *np.unique(trial.scores), 2])
    lost, missed = 1 - good.searchsorted(cuts) / len(good), bad.searchsorted(cuts) / len(bad)
    axes.plot(lost[1:], missed[1:], color=_INK, clip_on=False)
    axes.plot(lost[0], missed[0], "o", color=_COLOURS[1], clip_on=False, zorder=3)
    # A square root, since all that matters lies near zero.
    root = (lambda x: np.sqrt(np.abs(x)), np.square)
    axes.set_xscale("function", functions=root)
    axes.set_yscale("function", functions=root)
    ticks = [0, 0.01, 0.05, 0.1, 0.25, 0.5, 1]
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=ticks, yticks=ticks)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _address(axes.figure)


def spectra(data: Dataset, card: Card) -> str:
    """Each class's mean, and the middle 80% of its kernels. A model's few bands are marked."""
    axes = _axes(_WAVELENGTH, "reflectance" if data.input_units == "reflectance" else "value")
    means = mean_spectra(data.examples)
    for target in range(len(data.classes)):
        own, colour = means[data.targets == target], colour_of(target)
        low, high = np.percentile(own, [10, 90], axis=0)
        axes.fill_between(data.wavelengths_nm, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.plot(data.wavelengths_nm, own.mean(axis=0), color=colour)
    if len(card.wavelengths_nm) < len(data.wavelengths_nm):
        for wavelength_nm in card.wavelengths_nm:
            axes.axvline(wavelength_nm, color=_INK, linewidth=0.8, linestyle=":")
    return _address(axes.figure)


def importance(runs: Sequence[tuple[float, float, float]]) -> str:
    axes = _axes(_WAVELENGTH, "share of importance")
    first_nm, last_nm, shares = np.transpose(runs)
    widths = np.maximum(last_nm - first_nm, (last_nm[-1] - first_nm[0]) / 100)
    axes.bar((first_nm + last_nm) / 2, shares, widths, color=_INK)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _address(axes.figure)


def embedding(points: Doubles, targets: Ints) -> str:
    axes = _axes("first direction", "second direction")
    for target in np.argsort(-np.bincount(targets)).tolist():  # The rare classes lie on top.
        across, up = points[targets == target].T
        axes.scatter(across, up, s=14, c=colour_of(target), alpha=0.7, linewidths=0)
    return _address(axes.figure)


def kernel_maps(scores: Sequence[Floats], oddness: Sequence[Floats]) -> str:
    """A column for each kernel, numbered from 1."""
    figure = Figure((1.3 + 1.15 * len(scores), 3), layout="constrained")
    grid = figure.subplots(2, len(scores), squeeze=False)
    most = max(float(np.nanmax(each)) for each in oddness)
    rows = ("score", scores, "coolwarm", 1), ("oddness", oddness, "viridis", most)
    for row, (name, maps, colours, top) in zip(grid, rows, strict=True):
        for axes, values in zip(row, maps, strict=True):
            image = axes.imshow(values, colours, vmin=0, vmax=top, interpolation="none")
            axes.set_axis_off()
        figure.colorbar(image, ax=row, label=name, aspect=8, pad=0.02)
    for number, axes in enumerate(grid[0], 1):
        axes.set_title(str(number))
    return _address(figure)


def against_class(example: Example, data: Dataset) -> str:
    """A small picture of how a kernel's mean spectrum differs from its class's."""
    figure = Figure((2, 0.5))
    axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    own = mean_spectra([each for each in data.examples if each.label == example.label])
    axes.fill_between(data.wavelengths_nm, *np.percentile(own, [10, 90], axis=0), color="#dddddd")
    axes.plot(data.wavelengths_nm, example.mean_spectrum, color=_INK, linewidth=1)
    return _address(figure)


def _axes(across: str, up: str) -> Axes:
    axes = Figure((5.2, 3.4), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#eeeeee")
    axes.spines[["left", "bottom"]].set_position(("outward", 5))
    return axes


def _address(figure: object) -> str:
    assert isinstance(figure, Figure)
    image = io.BytesIO()
    with rc_context({"svg.hashsalt": "beltsort"}):
        figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
