"""The mode that a person last chose, which survives a restart."""

import os
from pathlib import Path

from beltsort.config import Config
from beltsort.errors import StoreError
from beltsort.status import Mode


def stored_mode(config: Config) -> Mode:
    """Real valves start in `stop`, and so does a line whose stored mode cannot be read."""
    try:
        return Mode((config.line.state_dir / "mode").read_text().strip())
    except FileNotFoundError:
        return Mode.SORT if config.actuator.kind in ("none", "simulator") else Mode.STOP
    except OSError, ValueError:
        return Mode.STOP


def store_mode(config: Config, mode: Mode) -> None:
    """Written in place: a write that fails leaves an empty file, which reads as `stop`."""
    path = config.line.state_dir / "mode"
    try:
        with path.open("w") as file:
            print(mode, file=file, flush=True)
            os.fsync(file)
    except OSError as error:
        raise StoreError(f"the mode is set, but {path} cannot keep it: {error.strerror}") from None


def forget_sort(state_dir: Path) -> None:
    """The line then starts as a new one does, so that real valves wait for a person."""
    path = state_dir / "mode"
    if path.exists() and path.read_text(errors="replace").strip() == Mode.SORT:
        path.unlink()
