"""The files that `inspect` writes of one capture: its overlay, and a blank lab sheet."""

import os
from pathlib import Path

import typer

from beltsort.captures.tables.lab_sheet import blank_sheet, tray_order
from beltsort.errors import BeltsortError, TableError
from beltsort.pipeline.overlay import Overlay


def check_overlay(overlay: Path) -> None:
    if overlay.suffix.lower() != ".png":
        raise BeltsortError(f"{overlay}: the overlay is a PNG picture; end its name in .png")


def write_overlay(overlay: Path, picture: Overlay) -> None:
    _write(overlay, picture.png())


def check_sheet(sheet: Path, overlay: Path | None) -> None:
    """A sheet that is there may hold a laboratory's results, and its picture is their key."""
    if sheet.suffix.lower() != ".csv":
        raise TableError(f"{sheet}: a lab sheet is written as CSV; end its name in .csv")
    if overlay and overlay.resolve() == sheet.with_suffix(".png").resolve():
        raise TableError(f"{overlay}: the sheet's own picture goes there; leave out --overlay")
    for path in (sheet, sheet.with_suffix(".png")):
        if os.path.lexists(path):
            raise TableError(f"{path}: it exists already, and is not replaced; name another sheet")


def write_sheet(sheet: Path, picture: Overlay, files: dict[str, Path | None]) -> None:
    found = picture.outlines
    order = tray_order([outline.place for outline in found])
    # The laboratory is not to be swayed by a model's decisions.
    picture.outlines = [
        found[at]._replace(number=n, decision=None) for n, at in enumerate(order, 1)
    ]
    places = [outline.place for outline in picture.outlines]
    write_overlay(sheet.with_suffix(".png"), picture)
    _write(sheet, blank_sheet(sheet, places, {name: path for name, path in files.items() if path}))
    typer.echo(f"Wrote {sheet}, and its picture {sheet.with_suffix('.png')}", err=True)


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise BeltsortError(f"{path}: cannot be written ({error.strerror})") from error
