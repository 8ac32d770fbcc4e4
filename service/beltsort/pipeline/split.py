"""Splits a cluster into kernels."""

from beltsort.arrays import Floats, Mask


def split(mask: Mask, contrast: Floats, brightness: Floats) -> list[Mask]:
    return [mask]
