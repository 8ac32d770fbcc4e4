"""A stored kernel's picture, and what can be said of its verdict. Only a worker imports this."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from beltsort.api.work.findings import Explanation, GoodSpectra, Map
from beltsort.api.work.tasks.loaded import shelved
from beltsort.arrays import Floats
from beltsort.errors import BeltsortError, EvictedError, StoreError
from beltsort.model.card import Sampling
from beltsort.model.folder import EXAMPLES
from beltsort.model.session import Model
from beltsort.pipeline.exhibit import read_kernel, read_references
from beltsort.pipeline.npz import UNREADABLE
from beltsort.pipeline.overlay import FalseColour
from beltsort.pipeline.sampler import Sample, Sampler
from beltsort.pipeline.spots import oddness

_DARKEST = 1e-6
_DIGITS = 5


class _Good(NamedTuple):
    spectra: Floats
    """(kernels, bands)"""
    oddness: float | None


@contextmanager
def _from_the_store() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise EvictedError("The kernel's pixels have been evicted.") from None
    except (*UNREADABLE, BeltsortError) as error:
        raise StoreError(f"What is stored cannot be used: {error}") from error


@_from_the_store()
def picture(counts: Path, references: Path) -> bytes:
    """A PNG of its box, a pixel for each, which is transparent outside the kernel."""
    kernel = read_kernel(counts)
    colours = _false_colour(references)(kernel.blocks[0].lines, kernel.left_sample)
    return cv2.imencode(".png", np.dstack([colours, kernel.mask * np.uint8(255)]))[1].tobytes()


@_from_the_store()
def explain(counts: Path, references: Path, model_dir: Path | None) -> str:
    """The reply, as JSON. The kernel is sampled as its model was given it."""
    calibration = _references(references)
    model, good = _loaded(model_dir) if model_dir else (None, None)
    wavelengths_nm = model.card.wavelengths_nm if model else calibration.wavelengths_nm
    sampling = model.card.sampling if model else Sampling()
    sample = Sampler(calibration, wavelengths_nm, sampling).sample(read_kernel(counts))
    found = Explanation(wavelengths_nm=wavelengths_nm)
    if sample.mask.any():
        spectrum = np.tensordot(sample.mask / sample.mask.sum(), sample.cube)
        found.spectrum = _listed(spectrum)
        found.map = _map(sample, sampling.bin_px, model, good)
        found.good = _beside(spectrum, good) if good else None
    return found.model_dump_json()


_references = lru_cache(maxsize=4)(read_references)


@lru_cache(maxsize=4)
def _false_colour(references: Path) -> FalseColour:
    return FalseColour(_references(references))


@lru_cache(maxsize=1)
def _loaded(model_dir: Path) -> tuple[Model, _Good | None]:
    """A model need not have kept its examples."""
    model = shelved(model_dir)
    with suppress(*UNREADABLE), (model_dir / EXAMPLES).open("rb") as file, np.load(file) as kept:
        own = np.isin(kept["labels"], model.card.accept)
        spectra, spots = kept["mean_spectra"][own], kept["oddest_spots"][own]
        if spectra.size and spectra.shape[1:] == (len(model.card.wavelengths_nm),):
            usual = np.quantile(np.sqrt(np.square(spots).mean(axis=1)), 0.95)
            return model, _Good(spectra, float(usual) or None)
    return model, None


def _map(sample: Sample, bin_px: int, model: Model | None, good: _Good | None) -> Map:
    own = model.run(sample.cube[None], sample.mask[None]).map if model else None
    if own is None:
        values, usual = oddness(sample.cube, sample.mask), good.oddness if good else None
    else:
        values, usual = np.where(sample.mask > 0, own[0], np.nan), None
    rows = [[each if math.isfinite(each) else None for each in _listed(row)] for row in values]
    source = "oddness" if own is None else "model"
    return Map(source=source, bin_px=bin_px, values=rows, usual=usual)


def _beside(spectrum: Floats, good: _Good) -> GoodSpectra:
    """Light and shade vary far more than chemistry does, and would hide it."""
    levels = good.spectra.mean(axis=1, keepdims=True).clip(_DARKEST)
    low, median, high = np.quantile(good.spectra / levels * spectrum.mean(), [0.05, 0.5, 0.95], 0)
    return GoodSpectra(
        kernels=len(levels),
        low=_listed(low),
        median=_listed(median),
        high=_listed(high),
        brightness=round(float(spectrum.mean() / np.median(levels)), 3),
    )


def _listed(values: Floats) -> list[float]:
    return [round(each, _DIGITS) for each in values.tolist()]
