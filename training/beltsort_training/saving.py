"""Puts a model folder in place whole, or not at all."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from beltsort.errors import TrainingError
from beltsort.model.folder import CARD, EXAMPLES, GRAPH, REPORT
from beltsort.model.session import Model


def check_destination(out: Path) -> None:
    """Only an empty folder, or one that holds a model and nothing else, may be replaced."""
    with _naming(out):
        nearest = next(folder for folder in (out, *out.resolve().parents) if folder.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise TrainingError(f"{nearest} is not a folder that can be written: change --out")
        names = {path.name for path in out.iterdir()} if out.exists() else set()
    if names and names - {EXAMPLES, REPORT} != {CARD, GRAPH}:
        raise TrainingError(
            f"{out} is not just a model (it holds {', '.join(sorted(names)[:5])}), "
            "so it will not be replaced: give --out a new or empty folder"
        )


def save(out: Path, files: Mapping[str, bytes]) -> None:
    """Writes the files beside `out`, loads them as the line would, and only then renames."""
    out = out.resolve()
    with _naming(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(mkdtemp(prefix=f".{out.name}.", dir=out.parent))
        new, old = scratch / "new", scratch / "old"
        try:
            _write(new, files)
            Model(new, "cpu")
            check_destination(out)
            if out.exists():
                out.rename(old)
            new.rename(out)
        finally:
            if old.exists() and new.exists():
                old.rename(out)
            shutil.rmtree(scratch)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir()
    for name, content in files.items():
        with (folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def _naming(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TrainingError(f"{out} cannot be written ({error.strerror}): change --out") from error
