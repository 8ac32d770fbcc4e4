"""Gives each kernel its verdict. Only the model, on whole data, can accept."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import batched

import numpy as np

from beltsort.arrays import Floats
from beltsort.errors import ModelError
from beltsort.model.batches import Pair
from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.decide import Ruling, decide
from beltsort.pipeline.finder import Finder
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.sampler import Sample, Sampler
from beltsort.pipeline.wavelengths import Resampler
from beltsort.verdict import Decision, Place, Reason, Verdict

LARGE = 1.5
"""An object this many times the usual area may be kernels that could not be split."""
GREY = 0.04
"""A spectrum that varies by less is no food, whatever a model from a dozen kernels may say."""
_PLACE_FIELDS = [field.name for field in fields(Place)]


class Judge:
    def __init__(self, model: Model, calibration: Calibration) -> None:
        card = model.card
        require_reflectance(model)
        require_coverage(model, calibration.wavelengths_nm)
        self._model = model
        self._calibration = calibration
        self._sampler = Sampler(calibration, card.wavelengths_nm, card.sampling)

    def judge(self, kernel: Kernel) -> Verdict:
        return self.judge_all([kernel])[0]

    def judge_all(self, kernels: Sequence[Kernel]) -> list[Verdict]:
        """In their order, and in batches where the model takes them."""
        samples = [kernel.flaw or self._sample(kernel) for kernel in kernels]
        seen = [(each.cube, each.mask) for each in samples if isinstance(each, Sample)]
        rulings = _rule_all(self._model, seen)
        return [
            self._verdict(kernel, self._part_by_part(kernel, sample, next(rulings)))
            if isinstance(sample, Sample)
            else self.refuse(kernel, sample)
            for kernel, sample in zip(kernels, samples, strict=True)
        ]

    def finder(self, max_lines: int) -> Finder:
        """One that finds kernels as in the model's training, and takes no product for belt."""
        return Finder(
            self._calibration, self._model.card.finding, max_lines, self._accepts_on_average
        )

    def refuse(self, kernel: Kernel, reason: Reason) -> Verdict:
        """Rejects without asking the model."""
        return self._verdict(kernel, Ruling(Decision.REJECT, reason))

    def _accepts_on_average(self, kernel: Kernel) -> bool:
        """Whether a model that knows what is foreign accepts the mean of these pixels."""
        sample = self._sampler.sample(kernel)
        if self._model.card.thresholds.novelty is None or not sample.mask.any():
            return False
        mean = np.tensordot(sample.mask / sample.mask.sum(), sample.cube)[None, None]
        if mean.std() < GREY * mean.mean():
            return False
        return rule(self._model, mean, np.ones((1, 1), np.float32)).decision is Decision.ACCEPT

    def _sample(self, kernel: Kernel) -> Sample | Reason:
        sample = self._sampler.sample(kernel)
        if sample.saturated:
            return Reason.SATURATED
        return sample if sample.mask.any() else Reason.INCOMPLETE

    def _part_by_part(self, kernel: Kernel, sample: Sample, ruling: Ruling) -> Ruling:
        """In a large object, one bad kernel must not be averaged away among good ones."""
        usual_px = self._model.card.finding.usual_area_px
        if usual_px and kernel.place.area_px > LARGE * usual_px:
            for part in _parts(sample.mask, round(kernel.place.area_px / usual_px)):
                if ruling.decision is Decision.ACCEPT:
                    ruling = _worse(ruling, rule(self._model, *_cropped(sample.cube, part)))
        return ruling

    def _verdict(self, kernel: Kernel, ruling: Ruling) -> Verdict:
        return make_verdict(kernel.place, ruling, self._model.id, self._calibration.id)


def require_reflectance(model: Model) -> None:
    if model.card.input_units != "reflectance":
        raise ModelError(
            f"model {model.id} was not trained on reflectance, so it cannot judge calibrated "
            "lines; train it on captures or on a table of reflectance"
        )


def require_coverage(model: Model, camera_nm: Sequence[float]) -> None:
    """Also of the wavelengths at which kernels were found in training."""
    for wanted_nm in filter(None, (model.card.wavelengths_nm, model.card.finding.wavelengths_nm)):
        Resampler(camera_nm, wanted_nm)


def rule(model: Model, cube: Floats, mask: Floats) -> Ruling:
    """Asks the model about one kernel."""
    if not mask.any():
        return Ruling(Decision.REJECT, Reason.INCOMPLETE)
    return next(_rule_all(model, [(cube, mask)]))


def _rule_all(model: Model, kernels: Sequence[Pair]) -> Iterator[Ruling]:
    for batch in batched(kernels, model.batch_sizes[-1], strict=False):
        try:
            outputs = model.run_batch(batch)
        except ModelError:
            yield from [Ruling(Decision.REJECT, Reason.ERROR)] * len(batch)
        else:
            for row in range(len(batch)):
                yield decide(outputs.probabilities[row], float(outputs.novelty[row]), model.card)


def make_verdict(
    place: Place, ruling: Ruling, model_id: str, calibration_id: str | None
) -> Verdict:
    where = {name: getattr(place, name) for name in _PLACE_FIELDS}
    return Verdict(**where, **ruling._asdict(), model=model_id, calibration=calibration_id)


def _worse(ruling: Ruling, other: Ruling) -> Ruling:
    return other if other.decision is Decision.REJECT else ruling


def _cropped(cube: Floats, part: Floats) -> Pair:
    """In a box of its own, or a heap would cost the square of its area."""
    lines, samples = part.nonzero()
    box = np.s_[lines.min() : lines.max() + 1, samples.min() : samples.max() + 1]
    return cube[box] * (part[box] > 0)[..., None], part[box].copy()


def _parts(mask: Floats, count: int) -> Iterator[Floats]:
    """Cuts a mask across its longest axis, again and again, into `count` equal parts."""
    bins = np.argwhere(mask > 0)
    if count < 2 or len(bins) < 2:
        yield mask
        return
    centred = bins - bins.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]
    first = bins[np.argsort(along)[: max(1, len(bins) * (count // 2) // count)]]
    part = np.zeros_like(mask)
    part[*first.T] = mask[*first.T]
    yield from _parts(part, count // 2)
    yield from _parts(mask - part, count - count // 2)
