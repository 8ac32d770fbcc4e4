"""What can be known of a stored kernel's files without the compiled pipeline."""

import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

UNREADABLE = (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile)
"""What reading a file raises if it is gone or damaged."""


def says_simulated(references: Path) -> bool:
    """Those of the first release do not say. Nothing is learned with damaged ones."""
    with suppress(*UNREADABLE), references.open("rb") as file, np.load(file) as stored:
        return bool(stored.get("simulated", False))
    return False
