"""Writes a scene to disk: as a capture with its truth, or as class folders to train on."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random

from beltsort.captures.text import reporting
from beltsort.captures.writer import write_capture
from beltsort.errors import CaptureError, ConfigError
from beltsort.simulator.belt import Belt
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from beltsort.simulator.truth import Truth

TRAY_OBJECTS = 100
"""A larger class is spread over several captures, so that it can be split by capture."""
_REFERENCE_LINES = 32
_BLOCK_LINES = 32
_TRAILING_LINES = 8
_HEADINGS = """capture first_line last_line first_sample last_sample label
    id centroid_line centroid_sample area_px touching cut"""


def write_scene(folder: Path, scene: Scene, lines: int) -> Path:
    """Write the first `lines` as a Lumo folder with `truth.csv` in it; return the header."""
    truth = folder / "truth.csv"
    _refuse_to_replace(truth)
    camera = SimulatedCamera(scene)
    profile = camera.profile
    starts = range(0, lines, _BLOCK_LINES)
    header = write_capture(
        folder,
        (camera.lines(first, min(_BLOCK_LINES, lines - first)) for first in starts),
        dark=camera.dark(_REFERENCE_LINES),
        white=camera.white(_REFERENCE_LINES),
        wavelengths_nm=profile.wavelengths_nm,
        line_rate_hz=profile.line_rate_hz,
        exposure_ms=profile.exposure_ms,
        camera=profile.name,
        simulated=True,
        full_scale=profile.full_scale,
        pixel_mm=(profile.pixel_mm, profile.pixel_mm),
    )
    _write_truth(truth, header, camera.belt.objects(0, lines - 1), lines)
    return header


def write_trays(folder: Path, scene: Scene, counts: Mapping[str, int]) -> list[Path]:
    """Write `folder/LABEL/trayN` with so many objects of each label, all whole and apart.

    Returns the headers.
    """
    if not scene.empty_lines:
        raise ConfigError("a tray must start on bare belt; give more than 0 empty lines")
    trays = dict(_trays(scene, counts))
    for label in counts:
        _refuse_to_replace(folder / label)
    return [
        write_scene(folder / name, tray, (Belt(tray).last_line or 0) + _TRAILING_LINES)
        for name, tray in trays.items()
    ]


def _trays(scene: Scene, counts: Mapping[str, int]) -> Iterator[tuple[str, Scene]]:
    for label, count in counts.items():
        whole_class = replace(scene, only=label, count=count, touching_rate=0)
        for number, done in enumerate(range(0, count, TRAY_OBJECTS), start=1):
            name = f"{label}/tray{number}"
            # Trays with one seed would hold the same kernels, and leak across a split.
            seed = Random(f"{scene.seed}/{name}").getrandbits(32)
            yield name, replace(whole_class, seed=seed, count=min(TRAY_OBJECTS, count - done))


def _refuse_to_replace(path: Path) -> None:
    if path.exists():
        raise CaptureError(f"{path}: it exists already. Choose another folder.")


def _write_truth(path: Path, header: Path, truths: list[Truth], lines: int) -> None:
    """A table of boxes, which end where the capture does."""
    capture = header.relative_to(path.parent).as_posix()
    with reporting(path, CaptureError), path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(_HEADINGS.split())
        for truth in truths:
            span = max(truth.first_line, 0), min(truth.last_line, lines - 1)
            cut = span != (truth.first_line, truth.last_line)
            box = *span, truth.first_sample, truth.last_sample
            centroid = round(truth.centroid_line, 2), round(truth.centroid_sample, 2)
            facts = truth.id, *centroid, truth.area_px, int(truth.touching), int(cut)
            table.writerow([capture, *box, truth.label, *facts])
