"""Kernels whose classes differ by one absorption band each."""

import csv
from pathlib import Path

import numpy as np

from beltsort_training.data.dataset import Dataset, Example

NM = np.linspace(1000, 1600, 40)
DIPS_NM = {"good": 1100, "bad": 1300, "worse": 1500}


def dip(centre_nm):
    return np.exp(-0.5 * ((NM - centre_nm) / 30) ** 2)


def kernel(rng, label, depth=0.05, shape=None, group=None):
    shape = shape or tuple(rng.integers(2, 6, 2))
    own = rng.normal(0.2, 0.02) * dip(1200) + rng.normal(0.4, 0.03) * dip(1450)
    spectrum = rng.normal(0.5, 0.04) * np.exp(-own - depth * dip(DIPS_NM[label]))
    cube = spectrum * rng.uniform(0.8, 1.2, (*shape, 1)) + rng.normal(0, 0.002, (*shape, len(NM)))
    mask = rng.choice(np.float32([0, 0.25, 1, 1]), shape)
    mask[0, 0] = 1
    return Example((cube * (mask > 0)[..., None]).astype(np.float32), mask, label, group)


def dataset(examples):
    return Dataset(source=Path("made-up"), examples=examples, wavelengths_nm=tuple(NM.tolist()))


def kernels(seed=0, depth=0.05, **counts):
    rng = np.random.default_rng(seed)
    return dataset([kernel(rng, label, depth) for label, n in counts.items() for _ in range(n)])


def write_table(path, scale=1, **counts):
    """Each kernel's bins as the rows of one object."""
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["object", "label", *NM.round(2)])
        for number, example in enumerate(kernels(**counts).examples):
            table.writerows([number, example.label, *row * scale] for row in example.spectra)
    return path


def spectra(values, labels, groups=None):
    """A dataset of objects that are one spectrum each."""
    whole = np.ones((1, 1), np.float32)
    groups = groups or [None] * len(labels)
    examples = [
        Example(np.float32([[row]]), whole, label, group)
        for row, label, group in zip(values, labels, groups, strict=True)
    ]
    nm = tuple(np.linspace(1000, 1600, len(values[0])).tolist())
    return Dataset(source=Path("made-up"), examples=examples, wavelengths_nm=nm)
