"""For files that must survive a power cut."""

import os
from pathlib import Path


def sync(path: Path) -> None:
    """Waits until the disk has a file's contents, or a folder's names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
