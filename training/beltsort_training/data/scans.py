"""Examples from captures. The line's own pipeline finds and samples every kernel."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from beltsort.captures.capture import Capture, open_capture
from beltsort.errors import TrainingError
from beltsort.model.card import Finding, Sampling
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.offline import find_kernels
from beltsort.pipeline.probe import mask_wavelengths
from beltsort.pipeline.sampler import Sampler
from beltsort.pipeline.wavelengths import SAME_NM
from beltsort.verdict import Place, Reason
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.progress import Track


@dataclass(frozen=True, slots=True)
class Tag:
    label: str
    group: str


@dataclass(frozen=True, slots=True)
class LabelledScan:
    path: Path
    tags_at: Callable[[Place], Sequence[Tag]]
    """All that is said of a kernel that lies there, which may be nothing."""


def read_scans(
    source: Path, scans: Sequence[LabelledScan], track: Track, sampling: Sampling
) -> Dataset:
    captures = [open_capture(scan.path) for scan in scans]
    wavelengths_nm = _shared_wavelengths(captures)
    finding = Finding(wavelengths_nm=mask_wavelengths(wavelengths_nm))
    left_out: Counter[str] = Counter()
    found = [
        pair
        for scan, capture in track(list(zip(scans, captures, strict=True)), "Finding kernels")
        for pair in _examples(scan, capture, finding, sampling, left_out)
    ]
    usual_area_px = median(area_px for _, area_px in found) if found else None
    exposures_ms = {capture.exposure_ms for capture in captures}
    return Dataset(
        source=source,
        examples=[example for example, _ in found],
        wavelengths_nm=wavelengths_nm,
        simulated=any(capture.simulated for capture in captures),
        finding=Finding(wavelengths_nm=finding.wavelengths_nm, usual_area_px=usual_area_px),
        sampling=sampling,
        exposure_ms=exposures_ms.pop() if len(exposures_ms) == 1 else None,
        left_out=left_out,
    )


def _shared_wavelengths(captures: Sequence[Capture]) -> tuple[float, ...]:
    first = captures[0].wavelengths_nm
    for capture in captures:
        own = capture.wavelengths_nm
        if len(own) != len(first) or not np.allclose(own, first, rtol=0, atol=SAME_NM):
            raise TrainingError(
                f"{capture.path} has {_span(own)}, but {captures[0].path} has {_span(first)}: "
                "the cameras are mixed; train on captures with the same wavelengths"
            )
    return first


def _span(wavelengths_nm: Sequence[float]) -> str:
    return f"{len(wavelengths_nm)} bands from {wavelengths_nm[0]:g} to {wavelengths_nm[-1]:g} nm"


def _examples(
    scan: LabelledScan,
    capture: Capture,
    finding: Finding,
    sampling: Sampling,
    left_out: Counter[str],
) -> Iterator[tuple[Example, int]]:
    """Each kernel that has one label and that a model would be asked about, with its area."""
    sampler = Sampler(Calibration.of(capture), capture.wavelengths_nm, sampling)
    for kernel in find_kernels(capture, finding):
        tags = scan.tags_at(kernel.place)
        if len({tag.label for tag in tags}) != 1:
            left_out["in boxes that disagree" if tags else "in no box"] += 1
        elif kernel.flaw:
            left_out[kernel.flaw.value] += 1
        elif (sample := sampler.sample(kernel)).saturated:
            left_out[Reason.SATURATED.value] += 1
        elif not sample.mask.any():
            left_out[Reason.INCOMPLETE.value] += 1
        elif not np.isfinite(sample.cube).all():
            raise TrainingError(
                f"{capture.path}: the kernel at line {kernel.place.first_line} has values that "
                "are not finite; scan it again"
            )
        else:
            example = Example(sample.cube, sample.mask, tags[0].label, tags[0].group)
            yield example, kernel.place.area_px
