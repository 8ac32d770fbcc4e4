"""Reads training DATA in any of its forms."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from beltsort.captures import tables
from beltsort.captures.capture import find_captures, only_scan
from beltsort.captures.labels import normalise_label
from beltsort.captures.scan import BRIGHTEST_REFLECTANCE
from beltsort.captures.text import reporting
from beltsort.errors import ModelError, TrainingError
from beltsort.model.card import Card, Finding, Grading, Sampling
from beltsort.pipeline.wavelengths import Resampler
from beltsort.verdict import Place
from beltsort_training.data.dataset import UNLABELLED, Dataset, Example, InputUnits
from beltsort_training.data.exports import is_export, read_export
from beltsort_training.data.grading import Graded, read_grades
from beltsort_training.data.scans import LabelledScan, Tag, read_scans, require_one_camera
from beltsort_training.progress import Track, silently

_FORMS = "give a folder that holds a folder for each class, a lab sheet, or a table"


def load(
    source: Path,
    track: Track = silently,
    sampling: Sampling | None = None,
    *,
    grading: Grading | None = None,
    finding: Finding | None = None,
    model_nm: Sequence[float] | None = None,
) -> Dataset:
    """Kernels are found and sampled by the defaults, unless a method or a model has its own."""
    if is_export(source):
        return read_export(source, track, sampling or Sampling(), model_nm)
    read = partial(read_scans, source, track=track, sampling=sampling, finding=finding)
    if _is_folder(source):
        folders = _class_folders(source)
        data = read([scan for folder in folders for scan in _scans_in(folder, folder.name)])
        _refuse_empty_classes(data, {normalise_label(each.name): str(each) for each in folders})
        return data
    table = tables.read_table(source)
    grades = read_grades(table, grading) if grading else {}
    if tables.holds_boxes(table):
        boxes = [(box, _tag(box, grades)) for box in tables.read_boxes(table)]
        _require_labels(table, any(tag.label for _, tag in boxes))
        data = read(_boxed_scans(boxes))
        origins = {tag.label: f"{source}, line {box.line}" for box, tag in boxes if tag.label}
        _refuse_empty_classes(data, origins)
    else:
        data = _from_spectra(tables.read_spectra(table), grades)
        _require_labels(table, bool(data.examples))
    return replace(data, grading=grading if grades else None)


def load_for(card: Card, source: Path, track: Track, grading: Grading | None = None) -> Dataset:
    """On a model's bands, with the kernels found, sampled and graded as its own were."""
    data = load(
        source, track, card.sampling,
        grading=grading or card.grading, finding=card.finding, model_nm=card.wavelengths_nm,
    )  # fmt: skip
    try:
        resample = Resampler(data.wavelengths_nm, card.wavelengths_nm)
    except ModelError as error:
        raise TrainingError(f"{source}: {error}") from error
    examples, unlabelled = (
        [replace(example, cube=resample(example.cube)) for example in own]
        for own in (data.examples, data.unlabelled)
    )
    return replace(
        data, examples=examples, unlabelled=unlabelled, wavelengths_nm=card.wavelengths_nm
    )


def with_unlabelled(data: Dataset, source: Path, track: Track = silently) -> Dataset:
    """Adds the kernels of the captures in a folder, or a table's objects, as unlabelled."""
    if _is_folder(source):
        more = read_scans(source, _scans_in(source, UNLABELLED), track, data.sampling, data.finding)
    else:
        more = _from_spectra(tables.read_spectra(tables.read_table(source)), {})
    require_one_camera({data.source: data.wavelengths_nm, source: more.wavelengths_nm})
    added = [replace(each, label=UNLABELLED) for each in (*more.examples, *more.unlabelled)]
    simulated = data.simulated or more.simulated
    return replace(data, unlabelled=[*data.unlabelled, *added], simulated=simulated)


def _is_folder(source: Path) -> bool:
    with reporting(source, TrainingError):
        source.stat()
    if not source.is_dir() and not tables.is_table(source):
        raise TrainingError(f"{source} is neither a folder nor a table: {_FORMS}")
    return source.is_dir()


def _class_folders(source: Path) -> list[Path]:
    with reporting(source, TrainingError):
        folders = sorted(p for p in source.iterdir() if p.is_dir() and not p.name.startswith("."))
    if not folders or (source / "capture").is_dir():
        raise TrainingError(f"{source} holds no classes: {_FORMS}")
    return folders


def _scans_in(folder: Path, label: str) -> list[LabelledScan]:
    if not (paths := find_captures(folder)):
        raise TrainingError(f"{folder} is a class with no capture: add one, or remove it")
    tags = [Tag(normalise_label(label))]
    return [LabelledScan(path, lambda place: tags) for path in paths]


def _tag(row: tables.Box | tables.TableObject, grades: Mapping[int, Graded]) -> Tag:
    """A row without a value keeps its label, so that stones can lie among graded kernels."""
    label, value = grades.get(row.line, (row.label or UNLABELLED, None))
    return Tag(label, row.group, value)


def _boxed_scans(boxes: Sequence[tuple[tables.Box, Tag]]) -> list[LabelledScan]:
    by_scan: dict[Path, list[tuple[tables.Box, Tag]]] = defaultdict(list)
    headers = {path: only_scan(path).resolve() for path in {box.capture for box, _ in boxes}}
    for box, tag in boxes:
        by_scan[headers[box.capture]].append((box, tag))
    return [
        LabelledScan(path, partial(_boxed, own), own[0][0].white, own[0][0].dark)
        for path, own in by_scan.items()
    ]


def _boxed(boxes: Sequence[tuple[tables.Box, Tag]], place: Place) -> list[Tag]:
    """The tags of the boxes that hold the kernel's centroid."""
    centroid = place.centroid_line, place.centroid_sample
    line, sample = map(round, centroid)
    holding = [
        (box, tag)
        for box, tag in boxes
        if box.first_line <= line <= box.last_line and box.first_sample <= sample <= box.last_sample
    ]
    # A lab sheet's row is about one kernel, though its box may also hold a neighbour's centroid.
    if gaps := [(math.dist(box.centroid, centroid), tag) for box, tag in holding if box.centroid]:
        return [min(gaps, key=lambda pair: pair[0])[1]]
    tags = [tag for _, tag in holding]
    return [tag for tag in tags if tag.label] or tags


def _from_spectra(table: tables.Spectra, grades: Mapping[int, Graded]) -> Dataset:
    """An object is a kernel one sample wide."""
    examples = [
        Example(
            row.spectra[:, None],
            np.ones((len(row.spectra), 1), np.float32),
            *_tag(row, grades),
            origin=f"object {row.name}" if row.name else f"line {row.line}",
        )
        for row in table.objects
    ]
    return Dataset(
        source=table.path,
        examples=[example for example in examples if example.label],
        unlabelled=[example for example in examples if not example.label],
        wavelengths_nm=table.wavelengths_nm,
        input_units=_evident_units(examples),
    )


def _evident_units(examples: Sequence[Example]) -> InputUnits:
    """Counts and percentages run too high for reflectance; centred spectra run negative."""
    low, high = np.percentile(np.concatenate([example.spectra for example in examples]), [5, 95])
    return "reflectance" if low >= 0 and high <= BRIGHTEST_REFLECTANCE else "other"


def _require_labels(table: tables.Table, has_labels: bool) -> None:
    if not has_labels:
        raise TrainingError(
            f"{table.path} has no labelled row: fill in a column headed `label`, or one headed "
            "`value` and give --cuts"
        )


def _refuse_empty_classes(data: Dataset, origins: dict[str, str]) -> None:
    for label, origin in origins.items():
        if label not in data.classes:
            raise TrainingError(
                f"{origin}: no whole, unsaturated kernel was found for the class {label!r}; "
                "see what `beltsort inspect --overlay` finds there"
            )
