"""The pipeline over data at rest: a capture, a kernel's cube, or a table's spectra."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count

import numpy as np

from beltsort.arrays import Floats
from beltsort.captures.capture import Capture
from beltsort.captures.tables import Spectra
from beltsort.errors import CaptureError
from beltsort.model.card import Finding
from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import STEP_LINES, Finder, Found
from beltsort.pipeline.judge import Judge, make_verdict, rule
from beltsort.pipeline.kernel import Block, Kernel, locate
from beltsort.pipeline.wavelengths import Resampler
from beltsort.verdict import Verdict

MAX_LINES = 256
"""A file does not say how long its lines are, so its objects are cut at a number of lines."""
_BLOCKS_AHEAD = 2


def find_kernels(
    capture: Capture, finding: Finding | None = None, max_lines: int = MAX_LINES
) -> Iterator[Kernel]:
    return _find(capture, Finder(Calibration.of(capture), finding or Finding(), max_lines))


def inspect_capture(
    capture: Capture, model: Model | None, max_lines: int = MAX_LINES
) -> Iterator[tuple[Kernel, Verdict | None]]:
    """Each kernel, in the order in which the line would decide, with its verdict if any."""
    if model is None:
        return ((kernel, None) for kernel in find_kernels(capture, max_lines=max_lines))
    judge = Judge(model, Calibration.of(capture))
    kernels = _find(capture, judge.finder(max_lines))
    return ((kernel, judge.judge(kernel)) for kernel in kernels)


def judge_capture(capture: Capture, model: Model) -> Iterator[Verdict]:
    return (verdict for _, verdict in inspect_capture(capture, model) if verdict)


def judge_cube(cube: Floats, wavelengths_nm: Sequence[float], model: Model) -> Verdict:
    """Judges one kernel's reflectance, (lines, samples, bands); all-zero pixels are outside it."""
    mask = np.any(cube != 0, axis=2)
    if not mask.any():
        raise CaptureError("the cube is all zeros, so it holds no kernel")
    lines = np.ascontiguousarray(cube.transpose(0, 2, 1), np.float32)
    lines[~np.isfinite(lines)] = np.inf
    dark = np.zeros(lines.shape[1:], np.float32)
    place, mask = locate(mask, 0, 0)
    kernel = Kernel(place, mask, (Block(0, lines),), None, place.last_line)
    return Judge(model, Calibration(dark, dark + 1, wavelengths_nm, np.inf)).judge(kernel)


def judge_table(table: Spectra, model: Model) -> Iterator[Verdict]:
    """Judges each object as a kernel one sample wide, laid end to end."""
    resample = Resampler(table.wavelengths_nm, model.card.wavelengths_nm)
    line = 0
    for item in table.objects:
        mask = np.ones((len(item.spectra), 1), np.float32)
        place, _ = locate(mask > 0, line, 0)
        yield make_verdict(
            place, rule(model, resample(item.spectra)[:, None], mask), model.id, None
        )
        line += len(mask)


def _find(capture: Capture, finder: Finder) -> Iterator[Kernel]:
    blind: list[range] = []
    for found in _ahead(_push_blocks(capture, finder)):
        blind += found.unseen
        yield from found.kernels
    if blind:
        message = "%s: %d of its lines are black or hold no data, from line %d on"
        logging.getLogger(__name__).warning(message, capture.path, len(blind), blind[0].start)


def _push_blocks(capture: Capture, finder: Finder) -> Iterator[Found]:
    blocks = zip(count(0, STEP_LINES), capture.blocks(STEP_LINES))
    for block in chain(blocks, [None]):
        found = finder.push(*block) if block else finder.finish()
        if found.unseen and not finder.belt_known:
            lines = found.unseen[0]
            raise CaptureError(
                f"{capture.path}: no background shows in lines {lines.start}-{lines.stop - 1}, so "
                "no kernel can be told from it; spread the kernels out on a plain background"
            )
        yield found


def _ahead(finds: Iterator[Found]) -> Iterator[Found]:
    """Another thread reads and searches the next blocks, while the caller judges this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, finds, None) for _ in range(_BLOCKS_AHEAD))
        while (found := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, finds, None))
            yield found
