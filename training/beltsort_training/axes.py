"""Principal axes, at the cost of whichever are fewer: the rows or the features."""

import numpy as np

from beltsort.arrays import Doubles

_NEGLIGIBLE = 1e-12


def principal_axes(rows: Doubles) -> tuple[Doubles, Doubles]:
    """The sums of squares along the axes, falling, and the axes: (axes,) and (features, axes)."""
    wide = rows.shape[0] < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = np.flatnonzero(squares > _NEGLIGIBLE * squares[-1])[::-1]
    squares, vectors = squares[kept], vectors[:, kept]
    return squares, rows.T @ vectors / np.sqrt(squares) if wide else vectors
