"""The kinds of array that pass between packages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

Lines: TypeAlias = NDArray[np.uint16] | NDArray[np.float32]
"""Raw lines, (lines, bands, samples), C-contiguous."""


def read_only(lines: Lines) -> Lines:
    """A view for the compiled loops, which Numba would compile again for writable lines."""
    lines = lines.view()
    lines.flags.writeable = False
    return lines
