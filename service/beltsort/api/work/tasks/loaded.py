"""The model that a worker used last. Only child processes import this."""

from functools import lru_cache
from pathlib import Path

from beltsort.model.session import Model


@lru_cache(maxsize=1)
def shelved(model_dir: Path) -> Model:
    """A folder on the shelf is named for what it holds, so it never changes."""
    return Model(model_dir, "cpu")  # any GPU is the line's
