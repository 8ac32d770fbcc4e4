"""Arrays that the inspector keeps in the state folder. Losing them only means taking them again."""

import logging
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

log = logging.getLogger(__name__)


class Stash:
    """Without a folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def read(self, name: str) -> dict[str, Any]:
        """Empty if there are none, or if they are damaged."""
        if not self._folder:
            return {}
        path = self._folder / f"{name}.npz"
        try:
            with path.open("rb") as file, np.load(file) as stored:
                return dict(stored)
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            log.warning("%s is damaged (%s), so it is not used", path, error)
            return {}

    def write(self, name: str, **arrays: Any) -> None:
        if not self._folder:
            return
        draft = self._folder / f"{name}.new.npz"
        try:
            np.savez(draft, **arrays)
            draft.replace(self._folder / f"{name}.npz")
        except OSError as error:
            log.warning("the %s will not survive a restart: %s", name, error)
