"""Examples from captures. The line's own pipeline finds and samples every kernel."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from beltsort.captures.capture import Capture, open_capture
from beltsort.errors import TrainingError
from beltsort.model.card import Finding, Sampling
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.offline import find_kernels
from beltsort.pipeline.probe import mask_wavelengths
from beltsort.pipeline.sampler import Sample, Sampler
from beltsort.pipeline.wavelengths import SAME_NM
from beltsort.verdict import Place, Reason
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.progress import Track


class Tag(NamedTuple):
    label: str
    group: str | None = None
    value: float | None = None


@dataclass(frozen=True, slots=True)
class LabelledScan:
    path: Path
    tags_at: Callable[[Place], Sequence[Tag]]
    """All that is said of a kernel that lies there, which may be nothing."""
    white: Path | None = None
    dark: Path | None = None


def read_scans(
    source: Path,
    scans: Sequence[LabelledScan],
    track: Track,
    sampling: Sampling | None,
    finding: Finding | None,
) -> Dataset:
    captures = [open_capture(scan.path, scan.white, scan.dark) for scan in scans]
    require_one_camera({capture.path: capture.wavelengths_nm for capture in captures})
    wavelengths_nm = captures[0].wavelengths_nm
    finding = finding or Finding(wavelengths_nm=mask_wavelengths(wavelengths_nm))
    sampling = sampling or Sampling()
    left_out: Counter[str] = Counter()
    found = [
        replace(example, capture=_name(capture.path, source))
        for scan, capture in track(list(zip(scans, captures, strict=True)), "Finding kernels")
        for example in _examples(scan, capture, finding, sampling, left_out)
    ]
    areas_px = [example.area_px for example in found if example.area_px]
    usual_area_px = median(areas_px) if areas_px else None
    exposures_ms = {capture.exposure_ms for capture in captures}
    scales_mm = {capture.pixel_mm for capture in captures}
    return Dataset(
        source=source,
        examples=[example for example in found if example.label],
        unlabelled=[example for example in found if not example.label],
        wavelengths_nm=wavelengths_nm,
        simulated=any(capture.simulated for capture in captures),
        finding=Finding(wavelengths_nm=finding.wavelengths_nm, usual_area_px=usual_area_px),
        sampling=sampling,
        exposure_ms=exposures_ms.pop() if len(exposures_ms) == 1 else None,
        pixel_mm=scales_mm.pop() if len(scales_mm) == 1 else None,
        left_out=left_out,
    )


def require_one_camera(wavelengths_nm: Mapping[Path, Sequence[float]]) -> None:
    (first_path, first), *others = wavelengths_nm.items()
    for path, own in others:
        if len(own) != len(first) or not np.allclose(own, first, rtol=0, atol=SAME_NM):
            raise TrainingError(
                f"{path} has {_span(own)}, but {first_path} has {_span(first)}: "
                "the cameras are mixed; train on captures with the same wavelengths"
            )


def whole_sample(kernel: Kernel, sampler: Sampler, left_out: Counter[str]) -> Sample | None:
    """None, and counted, for a kernel that the line would reject without asking a model."""
    if kernel.flaw:
        left_out[kernel.flaw.value] += 1
    elif (sample := sampler.sample(kernel)).saturated:
        left_out[Reason.SATURATED.value] += 1
    elif not sample.mask.any():
        left_out[Reason.INCOMPLETE.value] += 1
    else:
        return sample
    return None


def _name(header: Path, source: Path) -> str:
    """The header's path from DATA's folder, so that a model does not tell where that lay."""
    folder = source if source.is_dir() else source.parent
    return Path(os.path.relpath(header.resolve(), folder.resolve())).as_posix()


def _span(wavelengths_nm: Sequence[float]) -> str:
    return f"{len(wavelengths_nm)} bands from {wavelengths_nm[0]:g} to {wavelengths_nm[-1]:g} nm"


def _examples(
    scan: LabelledScan,
    capture: Capture,
    finding: Finding,
    sampling: Sampling,
    left_out: Counter[str],
) -> Iterator[Example]:
    """Each kernel that has one label and that a model would be asked about."""
    sampler = Sampler(Calibration.of(capture), capture.wavelengths_nm, sampling)
    for kernel in find_kernels(capture, finding):
        tags = scan.tags_at(kernel.place)
        if len({tag.label for tag in tags}) != 1:
            left_out["in boxes that disagree" if tags else "in no box"] += 1
        elif not (sample := whole_sample(kernel, sampler, left_out)):
            continue
        elif not np.isfinite(sample.cube).all():
            raise TrainingError(
                f"{capture.path}: the kernel at line {kernel.place.first_line} has values that "
                "are not finite; scan it again"
            )
        else:
            place = kernel.place
            origin = f"line {place.centroid_line:.0f}, sample {place.centroid_sample:.0f}"
            yield Example(sample.cube, sample.mask, *tags[0], origin=origin, area_px=place.area_px)
