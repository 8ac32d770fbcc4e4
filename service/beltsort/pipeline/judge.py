"""Gives each kernel its verdict. Only the model, on whole data, can accept."""

from collections.abc import Iterator
from dataclasses import fields

import numpy as np

from beltsort.arrays import Floats
from beltsort.errors import ModelError
from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.decide import Ruling, decide
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.sampler import Sampler
from beltsort.pipeline.wavelengths import Resampler
from beltsort.verdict import Decision, Place, Reason, Verdict

LARGE = 1.5
"""An object this many times the usual area may be kernels that could not be split."""
_PLACE_FIELDS = [field.name for field in fields(Place)]


class Judge:
    def __init__(self, model: Model, calibration: Calibration) -> None:
        card = model.card
        if card.input_units != "reflectance":
            raise ModelError(
                f"model {model.id} was not trained on reflectance, so it cannot judge calibrated "
                "lines; train it on captures or on a table of reflectance"
            )
        self._model = model
        self._calibration_id = calibration.id
        self._sampler = Sampler(calibration, card.wavelengths_nm, card.sampling)
        # Kernels are to be found where they were in training.
        Resampler(calibration.wavelengths_nm, card.finding.wavelengths_nm or card.wavelengths_nm)

    def judge(self, kernel: Kernel) -> Verdict:
        if kernel.flaw:
            return self.refuse(kernel, kernel.flaw)
        sample = self._sampler.sample(kernel)
        if sample.saturated:
            return self.refuse(kernel, Reason.SATURATED)
        ruling = rule(self._model, sample.cube, sample.mask)
        usual_px = self._model.card.finding.usual_area_px
        if usual_px and kernel.place.area_px > LARGE * usual_px:
            # One bad kernel must not be averaged away among good ones.
            for part in _parts(sample.mask, round(kernel.place.area_px / usual_px)):
                if ruling.decision is Decision.ACCEPT:
                    cube = sample.cube * (part > 0)[..., None]
                    ruling = _worse(ruling, rule(self._model, cube, part))
        return make_verdict(kernel.place, ruling, self._model.id, self._calibration_id)

    def refuse(self, kernel: Kernel, reason: Reason) -> Verdict:
        """Rejects without asking the model."""
        ruling = Ruling(Decision.REJECT, reason)
        return make_verdict(kernel.place, ruling, self._model.id, self._calibration_id)


def rule(model: Model, cube: Floats, mask: Floats) -> Ruling:
    """Asks the model about one kernel: alone, so that its neighbours cannot sway the rounding."""
    if not mask.any():
        return Ruling(Decision.REJECT, Reason.INCOMPLETE)
    try:
        outputs = model.run(cube[None], mask[None])
    except ModelError:
        return Ruling(Decision.REJECT, Reason.ERROR)
    return decide(outputs.probabilities[0], float(outputs.novelty[0]), model.card)


def make_verdict(
    place: Place, ruling: Ruling, model_id: str, calibration_id: str | None
) -> Verdict:
    where = {name: getattr(place, name) for name in _PLACE_FIELDS}
    return Verdict(**where, **ruling._asdict(), model=model_id, calibration=calibration_id)


def _worse(ruling: Ruling, other: Ruling) -> Ruling:
    return other if other.decision is Decision.REJECT else ruling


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
