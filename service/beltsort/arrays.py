"""The kinds of array that pass between packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]

type Lines = NDArray[np.uint16] | NDArray[np.float32]
"""Raw lines, (lines, bands, samples), C-contiguous."""


def read_only(lines: Lines) -> Lines:
    """A view for the compiled loops, which Numba would compile again for writable lines."""
    lines = lines.view()
    lines.flags.writeable = False
    return lines
