"""Examples from an export of a line's labelled kernels: its zip, or that unpacked."""

import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from beltsort.captures.archive import ZIP_ERRORS
from beltsort.captures.labelled import LISTING, LabelledKernel, read_listing
from beltsort.captures.labels import normalise_label
from beltsort.errors import CaptureError, ModelError, TrainingError
from beltsort.model.card import Finding, Sampling
from beltsort.pipeline.exhibit import read_kernel, read_references
from beltsort.pipeline.npz import UNREADABLE
from beltsort.pipeline.probe import mask_wavelengths
from beltsort.pipeline.sampler import Sampler
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.data.scans import require_one_camera, whole_sample
from beltsort_training.progress import Track


def is_export(source: Path) -> bool:
    return (source.suffix.lower() == ".zip" and source.is_file()) or (source / LISTING).is_file()


def read_export(
    source: Path, track: Track, sampling: Sampling, model_nm: Sequence[float] | None
) -> Dataset:
    """At a model's wavelengths, or else at the camera's own. A lot stands for a capture."""
    with _unpacked(source) as folder:
        listing = read_listing(folder)
        if not listing.kernels:
            raise TrainingError(f"{source} lists no kernel: label some, and export them again")
        wavelengths_nm = tuple(model_nm or _camera_nm(folder, listing.kernels))

        @lru_cache(maxsize=2)
        def sampler(references: str) -> Sampler:
            return Sampler(read_references(folder / references), wavelengths_nm, sampling)

        left_out: Counter[str] = Counter()
        used = [
            (listed, replace(example, origin=listing.origin(listed.verdict)))
            for listed in track(listing.kernels, "Reading the labelled kernels")
            if (example := _example(folder, listed, sampler, left_out))
        ]
    if not used:
        causes = ", ".join(f"{count} {why}" for why, count in left_out.items())
        raise TrainingError(f"no labelled kernel can be learned from ({causes}): label whole ones")
    return Dataset(
        source=source,
        examples=[example for _, example in used],
        wavelengths_nm=wavelengths_nm,
        simulated=any(listed.simulated for listed, _ in used),
        finding=Finding(
            wavelengths_nm=mask_wavelengths(wavelengths_nm),
            usual_area_px=median(example.area_px or 1 for _, example in used),
        ),
        sampling=sampling,
        left_out=left_out,
        withdrawn=frozenset(map(listing.origin, listing.withdrawn)),
    )


@contextmanager
def _unpacked(source: Path) -> Iterator[Path]:
    if source.is_dir():
        yield source
        return
    with TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(source) as archive:
                archive.getinfo(LISTING)
                archive.extractall(folder)
        except ZIP_ERRORS as error:
            raise TrainingError(
                f"{source} is not a whole export of labelled kernels ({error}): "
                "export them again, or unpack a zip of anything else"
            ) from error
        yield Path(folder)


def _camera_nm(folder: Path, kernels: Sequence[LabelledKernel]) -> tuple[float, ...]:
    wavelengths_nm = {}
    for path in dict.fromkeys(folder / listed.references for listed in kernels):
        try:
            wavelengths_nm[path] = read_references(path).wavelengths_nm
        except (*UNREADABLE, CaptureError) as error:
            raise TrainingError(f"{path} cannot be read ({error}): export it again") from error
    require_one_camera(wavelengths_nm)
    return next(iter(wavelengths_nm.values()))


def _example(
    folder: Path,
    listed: LabelledKernel,
    sampler_under: Callable[[str], Sampler],
    left_out: Counter[str],
) -> Example | None:
    """One kernel that cannot be used must not stand in the way of all later teaching."""
    try:
        kernel, sampler = read_kernel(folder / listed.counts), sampler_under(listed.references)
        sample = whole_sample(kernel, sampler, left_out)
    except ModelError:
        left_out["of another camera"] += 1
    except (*UNREADABLE, CaptureError):
        left_out["damaged"] += 1
    else:
        if sample:
            label, area_px = normalise_label(listed.label), kernel.place.area_px
            capture = f"lot {listed.lot}"
            return Example(sample.cube, sample.mask, label, capture=capture, area_px=area_px)
    return None
