"""The dark and white references, kept across restarts while they fit and are fresh."""

import contextlib
import json
import zlib
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple, Self, get_args

import numpy as np

from beltsort.acquisition.stash import Stash
from beltsort.acquisition.vetting import vet_dark, vet_white
from beltsort.arrays import Floats
from beltsort.config import MAX_REFERENCE_HOURS, Config
from beltsort.errors import CaptureError
from beltsort.pipeline.calibration import Calibration
from beltsort.status import ReferenceKind, ReferenceStatus
from beltsort.wire import Camera, Counts

KINDS: tuple[ReferenceKind, ...] = get_args(ReferenceKind)
WARNING = 0.875
"""The share of their life after which the alarm comes: an hour ahead, by default."""


class Reference(NamedTuple):
    mean: Floats
    """(bands, samples)"""
    taken_ns: int
    """Monotonic, so that a step of the wall clock neither expires nor renews it."""
    time: datetime


class References:
    """The references for one camera. The last usable pair is in force, and is the one stored."""

    def __init__(self, folder: Path | None, camera: Camera, max_age_ns: float, now_ns: int) -> None:
        self.calibration: Calibration | None = None
        self.pair: dict[ReferenceKind, Reference] = {}
        self.belt: Floats | None = None
        """(samples,): the belt's brightness when it was first seen under this white."""
        self._stash, self._camera, self._max_age_ns = Stash(folder), camera, max_age_ns
        self._fit = camera.model_dump_json(
            include={"camera", "samples", "wavelengths_nm", "exposure_ms", "simulated"}
        )
        self._unpaired: dict[ReferenceKind, Reference] = {}
        self._last_sent: dict[ReferenceKind, int] = {}
        self._refusal: str | None = None
        self._expires_ns = 0.0
        self._load(now_ns)

    @classmethod
    def of(cls, config: Config, camera: Camera, now_ns: int) -> Self:
        """A replay's references belong to its capture, so they are neither stored nor too old."""
        if config.source.kind == "replay":
            return cls(None, camera, MAX_REFERENCE_HOURS * 3.6e12, now_ns)
        return cls(config.line.state_dir, camera, config.line.reference_hours * 3.6e12, now_ns)

    def fault(self, now_ns: int) -> str | None:
        """Why lines cannot be calibrated."""
        if not self.calibration:
            missing = " or ".join(kind for kind in KINDS if kind not in self._unpaired)
            return self._refusal or f"there is no {missing} reference for this camera and exposure"
        if now_ns > self._expires_ns:
            return "the references have expired; take a new dark and white"
        return None

    def expiring(self, now_ns: int) -> bool:
        return bool(self.pair) and self._expires_ns - now_ns < (1 - WARNING) * self._max_age_ns

    def status(self) -> tuple[ReferenceStatus, ...]:
        life = timedelta(seconds=self._max_age_ns / 1e9)
        return tuple(
            ReferenceStatus(
                kind=kind,
                time=one.time,
                expires=one.time + life,
                exposure_ms=self._camera.exposure_ms,
            )
            for kind, one in (self.pair or self._unpaired).items()
        )

    def offer(self, kind: ReferenceKind, lines: Counts, now_ns: int) -> None:
        """Takes one from the sender, or raises `CaptureError`. A repeat is ignored."""
        total = lines.sum(axis=0, dtype=np.uint32)
        mean = (total / len(lines)).astype(np.float32)
        checksum = zlib.crc32(np.ascontiguousarray(mean).data)
        if self._last_sent.get(kind) == checksum:
            return
        self._last_sent[kind] = checksum
        # One that does not suit the other in force may suit the other's successor.
        self._unpaired[kind] = Reference(mean, now_ns, datetime.now(UTC))
        if self.pair and len(self._unpaired) == len(KINDS):
            with contextlib.suppress(CaptureError):
                self._adopt(self._unpaired, now_ns, taken=False)
                return
        self._adopt({kind: self._unpaired[kind]}, now_ns, taken=False)

    def take(self, kind: ReferenceKind, mean: Floats, now_ns: int) -> None:
        """Takes one from the live lines, or raises `CaptureError`."""
        new = {kind: Reference(mean, now_ns, datetime.now(UTC))}
        if kind == "dark":
            vet_dark(mean, self._camera.full_scale, self._fresh(now_ns))
            if not self.pair:
                self._unpaired, self._refusal = new, None
                return
        elif "dark" not in (self.pair or self._unpaired):
            raise CaptureError("there is no dark reference; take that first")
        self._adopt(new, now_ns, taken=True)

    def keep_belt(self, belt: Floats) -> None:
        self.belt = belt
        self._stash.write("belt", calibration=self._white_id(), belt=belt)

    def _fresh(self, now_ns: int) -> Calibration | None:
        """Expired references are no yardstick, or a real change could never be taken up."""
        return None if self.fault(now_ns) else self.calibration

    def _adopt(self, new: Mapping[ReferenceKind, Reference], now_ns: int, taken: bool) -> None:
        pair = {**(self.pair or self._unpaired), **new}
        if len(pair) < len(KINDS):
            return
        try:
            calibration = self._calibrate(pair)
            if "white" in new or not self.pair:
                vet_white(calibration, self._fresh(now_ns), self._camera.full_scale, taken)
                self.belt = None
        except CaptureError as error:
            self._refusal = str(error)
            raise
        self._enforce(pair, calibration)
        self._unpaired, self._refusal = {}, None
        self._stash.write(
            "references",
            fit=self._fit,
            means=[pair[kind].mean for kind in KINDS],
            taken_s=[_wall_s() - (now_ns - pair[kind].taken_ns) / 1e9 for kind in KINDS],
            last_sent=[self._last_sent.get(kind, -1) for kind in KINDS],
        )

    def _calibrate(self, pair: Mapping[ReferenceKind, Reference]) -> Calibration:
        camera = self._camera
        dark, white = (pair[kind].mean for kind in KINDS)
        return Calibration(dark, white, camera.wavelengths_nm, camera.full_scale, camera.simulated)

    def _enforce(self, pair: Mapping[ReferenceKind, Reference], calibration: Calibration) -> None:
        self.pair, self.calibration = {kind: pair[kind] for kind in KINDS}, calibration
        self._expires_ns = min(one.taken_ns for one in pair.values()) + self._max_age_ns

    def _white_id(self) -> int:
        return zlib.crc32(np.ascontiguousarray(self.pair["white"].mean).data)

    def _load(self, now_ns: int) -> None:
        stored = self._stash.read("references")
        if not stored or str(stored["fit"]) != self._fit:
            return
        # One dated in the future is as doubtful as one that long ago.
        ages_s, now = np.abs(_wall_s() - stored["taken_s"]).tolist(), datetime.now(UTC)
        pair = {
            kind: Reference(mean, now_ns - round(age_s * 1e9), now - timedelta(seconds=age_s))
            for kind, mean, age_s in zip(KINDS, stored["means"], ages_s, strict=True)
        }
        with contextlib.suppress(CaptureError):  # The camera's full scale may have changed.
            self._enforce(pair, self._calibrate(pair))
            self._last_sent = dict(zip(KINDS, stored["last_sent"].tolist(), strict=True))
            if (belt := self._stash.read("belt")) and belt["calibration"] == self._white_id():
                self.belt = belt["belt"]


def stored_frame(state_dir: Path) -> tuple[int, tuple[float, ...]] | None:
    """The samples and wavelengths of the camera whose references are stored."""
    if not (stored := Stash(state_dir).read("references")):
        return None
    fit = json.loads(str(stored["fit"]))
    return fit["samples"], tuple(fit["wavelengths_nm"])


def _wall_s() -> float:
    return datetime.now(UTC).timestamp()
