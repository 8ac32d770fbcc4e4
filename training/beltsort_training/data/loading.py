"""Reads training DATA in any of its forms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from beltsort.captures import tables
from beltsort.captures.capture import find_captures, only_scan
from beltsort.captures.labels import normalise_label
from beltsort.captures.scan import BRIGHTEST_REFLECTANCE
from beltsort.captures.text import reporting
from beltsort.errors import TrainingError
from beltsort.model.card import Sampling
from beltsort.verdict import Place
from beltsort_training.data.dataset import Dataset, Example, Units
from beltsort_training.data.scans import LabelledScan, Tag, read_scans
from beltsort_training.progress import Track, silently

_FORMS = "give a folder that holds a folder for each class, or a table of boxes or of spectra"


def load(source: Path, track: Track = silently, sampling: Sampling | None = None) -> Dataset:
    sampling = sampling or Sampling()
    with reporting(source, TrainingError):
        source.stat()
        if source.is_dir():
            return _from_class_folders(source, track, sampling)
    if not tables.is_table(source):
        raise TrainingError(f"{source} is neither a folder nor a table: {_FORMS}")
    table = tables.read_table(source)
    if tables.holds_boxes(table):
        return _from_boxes(source, tables.read_boxes(table), track, sampling)
    return _from_spectra(tables.read_spectra(table))


def _from_class_folders(source: Path, track: Track, sampling: Sampling) -> Dataset:
    """Each capture is a group: its kernels share a lamp, a calibration and often a lot."""
    folders = sorted(p for p in source.iterdir() if p.is_dir() and not p.name.startswith("."))
    if len(folders) < 2:
        raise TrainingError(f"{source} holds fewer than two classes: {_FORMS}")
    scans = []
    for folder in folders:
        if not (paths := find_captures(folder)):
            raise TrainingError(f"{folder} is a class with no capture: add one, or remove it")
        for path in paths:
            tag = Tag(normalise_label(folder.name), path.relative_to(source).as_posix())
            scans.append(LabelledScan(path, partial(_everywhere, tag)))
    data = read_scans(source, scans, track, sampling)
    _refuse_empty_classes(data, {normalise_label(folder.name): str(folder) for folder in folders})
    return data


def _everywhere(tag: Tag, place: Place) -> list[Tag]:
    return [tag]


def _from_boxes(
    source: Path, boxes: Sequence[tables.Box], track: Track, sampling: Sampling
) -> Dataset:
    """A box without a `group` has its capture for one."""
    by_scan: dict[Path, list[tuple[tables.Box, Tag]]] = defaultdict(list)
    numbers: dict[Path, int] = {}
    headers = {path: only_scan(path).resolve() for path in {box.capture for box in boxes}}
    for box in boxes:
        if box.label:
            header = headers[box.capture]
            group = box.group or f"capture {numbers.setdefault(header, len(numbers) + 1)}"
            by_scan[header].append((box, Tag(box.label, group)))
    _require_labels(source, len(by_scan))
    scans = [LabelledScan(path, partial(_boxed, own)) for path, own in by_scan.items()]
    data = read_scans(source, scans, track, sampling)
    _refuse_empty_classes(data, {b.label: f"{source}, line {b.line}" for b in boxes if b.label})
    return data


def _boxed(boxes: Sequence[tuple[tables.Box, Tag]], place: Place) -> list[Tag]:
    """The tags of the boxes that hold the kernel's centroid."""
    line, sample = round(place.centroid_line), round(place.centroid_sample)
    return [
        tag
        for box, tag in boxes
        if box.first_line <= line <= box.last_line and box.first_sample <= sample <= box.last_sample
    ]


def _from_spectra(table: tables.Spectra) -> Dataset:
    """An object is a kernel one sample wide."""
    examples = [
        Example(
            row.spectra[:, None], np.ones((len(row.spectra), 1), np.float32), row.label, row.group
        )
        for row in table.objects
        if row.label
    ]
    _require_labels(table.path, len(examples))
    return Dataset(
        source=table.path,
        examples=examples,
        wavelengths_nm=table.wavelengths_nm,
        input_units=_evident_units(examples),
        left_out=Counter("unlabelled" for row in table.objects if not row.label),
    )


def _evident_units(examples: Sequence[Example]) -> Units:
    """Counts and percentages run too high for reflectance; centred spectra run negative."""
    low, high = np.percentile(np.concatenate([example.spectra for example in examples]), [5, 95])
    return "reflectance" if low >= 0 and high <= BRIGHTEST_REFLECTANCE else "other"


def _require_labels(source: Path, labelled: int) -> None:
    if not labelled:
        raise TrainingError(f"{source} has no labelled row: fill in a column headed `label`")


def _refuse_empty_classes(data: Dataset, origins: dict[str, str]) -> None:
    for label, origin in origins.items():
        if label not in data.classes:
            raise TrainingError(
                f"{origin}: no whole, unsaturated kernel was found for the class {label!r}; "
                "see what `beltsort inspect --overlay` finds there"
            )
