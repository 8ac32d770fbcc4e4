"""The dark and white references, kept across restarts while they fit and are fresh."""

import logging
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beltsort.arrays import Floats
from beltsort.errors import CaptureError
from beltsort.pipeline.calibration import Calibration
from beltsort.wire import Camera, Counts

log = logging.getLogger(__name__)
KINDS = ("dark", "white")


class Reference(NamedTuple):
    mean: Floats
    """(bands, samples)"""
    taken_ns: int
    """Monotonic, so that a step of the wall clock neither expires nor renews it."""


class References:
    """The references for one camera. The last usable pair is in force, and is the one stored."""

    def __init__(self, path: Path, camera: Camera, max_age_ns: float, now_ns: int) -> None:
        self.calibration: Calibration | None = None
        self._path, self._camera, self._max_age_ns = path, camera, max_age_ns
        self._fit = camera.model_dump_json(exclude={"full_scale", "line_rate_hz"})
        self._offered = self._load(now_ns)
        self._taken_ns = 0
        self._refusal: str | None = None
        if self._offered:
            self._calibrate()

    def fault(self, now_ns: int) -> str | None:
        """Why lines cannot be calibrated."""
        if not self.calibration:
            missing = " or ".join(kind for kind in KINDS if kind not in self._offered)
            return self._refusal or f"there is no {missing} reference for this camera and exposure"
        if now_ns - self._taken_ns > self._max_age_ns:
            return "the references have expired; take a new dark and white"
        return None

    def offer(self, kind: str, lines: Counts, now_ns: int) -> str | None:
        """Takes a reference, and says why if it makes no usable pair. A repeat is no younger."""
        total = lines.sum(axis=0, dtype=np.uint32)
        mean = (total / len(lines)).astype(np.float32)
        if kind in self._offered and np.array_equal(mean, self._offered[kind].mean):
            return None
        self._offered[kind] = Reference(mean, now_ns)
        if len(self._offered) == len(KINDS) and self._calibrate():
            self._store(now_ns)
        return self._refusal

    def _calibrate(self) -> bool:
        dark, white = (self._offered[kind] for kind in KINDS)
        try:
            self.calibration = Calibration(
                dark.mean, white.mean, self._camera.wavelengths_nm, self._camera.full_scale
            )
        except CaptureError as error:
            self._refusal = str(error)
            return False
        self._taken_ns, self._refusal = min(dark.taken_ns, white.taken_ns), None
        return True

    def _store(self, now_ns: int) -> None:
        pair = [self._offered[kind] for kind in KINDS]
        taken_s = [_wall_s() - (now_ns - one.taken_ns) / 1e9 for one in pair]
        draft = self._path.with_suffix(".new.npz")
        try:
            np.savez(draft, fit=self._fit, means=[one.mean for one in pair], taken_s=taken_s)
            draft.replace(self._path)
        except OSError as error:
            log.warning("the references will not survive a restart: %s", error)

    def _load(self, now_ns: int) -> dict[str, Reference]:
        try:
            with self._path.open("rb") as file, np.load(file) as stored:
                if str(stored["fit"]) != self._fit:
                    return {}
                # One dated in the future is as doubtful as one that long ago.
                ages_ns = np.abs(_wall_s() - stored["taken_s"]) * 1e9
                pairs = zip(KINDS, stored["means"], ages_ns, strict=True)
                return {kind: Reference(mean, now_ns - int(age)) for kind, mean, age in pairs}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            log.warning("%s is damaged (%s), so new references are needed", self._path, error)
            return {}


def _wall_s() -> float:
    return datetime.now(UTC).timestamp()
