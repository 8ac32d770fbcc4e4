"""Keeps a run's state after each epoch, so that the same command can take it up again."""

import hashlib
import pickle
from pathlib import Path
from typing import Any

import torch

from beltsort.errors import TrainingError
from beltsort_training.data.dataset import Dataset
from beltsort_training.resuming import SUFFIX


class Checkpoint:
    """Its name is a digest of the data and the settings, so no other run can take it up."""

    def __init__(self, folder: Path, data: Dataset, *settings: object) -> None:
        digest = hashlib.sha256(repr(settings).encode())
        for example in data.examples:
            digest.update(example.cube.tobytes() + example.label.encode())
        self._path = folder / f"{digest.hexdigest()[:16]}{SUFFIX}"

    def load(self) -> dict[str, Any] | None:
        if not self._path.exists():
            return None
        try:
            state: dict[str, Any] = torch.load(self._path, "cpu", weights_only=True)
        except (OSError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
            raise TrainingError(f"{self._path} is damaged: remove it to start afresh") from error
        return state

    def save(self, state: dict[str, Any]) -> None:
        unfinished = self._path.with_suffix(f".part{SUFFIX}")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            torch.save(state, unfinished)
            unfinished.replace(self._path)
        except (OSError, RuntimeError) as error:
            raise TrainingError(
                f"{self._path} cannot be written ({error}): free some space, or change --out"
            ) from error
