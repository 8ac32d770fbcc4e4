import os
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from beltsort.cli.rows import Format, Row, print_rows
from beltsort.errors import BeltsortError, TableError
from beltsort.verdict import FIELDS, Place, Verdict

if TYPE_CHECKING:
    from beltsort.captures.capture import Capture
    from beltsort.model.session import Model
    from beltsort.pipeline.overlay import Overlay

_PLACE = tuple(field.name for field in fields(Place))
_RULING = ("decision", "reason", "label", "score")


def inspect(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT", help="A capture (folder, header or data file) or a table of spectra."
        ),
    ],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Without one, kernels are only found.")
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.TABLE,
    overlay: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Draw the kernels on the scan.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Write a blank lab sheet, and its picture beside it."),
    ] = None,
    white: Annotated[Path | None, typer.Option(help="The white reference, if not found.")] = None,
    dark: Annotated[Path | None, typer.Option(help="The dark reference, if not found.")] = None,
    max_lines: Annotated[
        int | None, typer.Option(min=8, help="An object this long is oversize. Default: 256.")
    ] = None,
    provider: Annotated[
        Literal["auto", "cpu", "cuda"], typer.Option(help="Where the model runs.")
    ] = "auto",
) -> None:
    """Find and judge the kernels in a capture, or judge the objects in a table."""
    from beltsort.captures.capture import open_capture
    from beltsort.captures.tables import is_table

    if is_table(path):
        if model is None or overlay or sheet or white or dark:
            raise TableError(
                f"{path}: a table needs --model, and takes no --overlay, --sheet, --white or --dark"
            )
        rows = _table_rows(path, _load(model, provider))
        print_rows(rows, format, (*FIELDS, "object"), brief=("id", *_RULING, "object"))
        return

    from beltsort.pipeline.overlay import Overlay

    if overlay and overlay.suffix.lower() != ".png":
        raise BeltsortError(f"{overlay}: the overlay is a PNG picture; end its name in .png")
    if sheet:
        _check_sheet(sheet, overlay)
    capture = open_capture(path, white, dark)
    picture = Overlay(capture) if overlay or sheet else None
    if model:
        rows = _capture_rows(capture, _load(model, provider), max_lines, picture)
        print_rows(rows, format, FIELDS, brief=("id", *_RULING, *_PLACE[:4], "area_px"))
    else:
        print_rows(_capture_rows(capture, None, max_lines, picture), format, ("id", *_PLACE))
    if overlay and picture:
        _write(overlay, picture.png())
    if sheet and picture:
        _write_sheet(sheet, picture, {"capture": capture.path, "white": white, "dark": dark})


def _check_sheet(sheet: Path, overlay: Path | None) -> None:
    """A sheet that is there may hold a laboratory's results, and its picture is their key."""
    if sheet.suffix.lower() != ".csv":
        raise TableError(f"{sheet}: a lab sheet is written as CSV; end its name in .csv")
    if overlay and overlay.resolve() == sheet.with_suffix(".png").resolve():
        raise TableError(f"{overlay}: the sheet's own picture goes there; leave out --overlay")
    for path in (sheet, sheet.with_suffix(".png")):
        if os.path.lexists(path):
            raise TableError(f"{path}: it exists already, and is not replaced; name another sheet")


def _write_sheet(sheet: Path, picture: "Overlay", files: dict[str, Path | None]) -> None:
    from beltsort.captures.tables.lab_sheet import blank_sheet, tray_order

    found = picture.outlines
    order = tray_order([outline.place for outline in found])
    # The laboratory is not to be swayed by a model's decisions.
    picture.outlines = [
        found[at]._replace(number=n, decision=None) for n, at in enumerate(order, 1)
    ]
    places = [outline.place for outline in picture.outlines]
    _write(sheet.with_suffix(".png"), picture.png())
    _write(sheet, blank_sheet(sheet, places, {name: path for name, path in files.items() if path}))
    typer.echo(f"Wrote {sheet}, and its picture {sheet.with_suffix('.png')}", err=True)


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise BeltsortError(f"{path}: cannot be written ({error.strerror})") from error


def _load(folder: Path, provider: Literal["auto", "cpu", "cuda"]) -> "Model":
    from beltsort.model.session import Model

    model = Model(folder, provider)
    caveat = " It knows only simulated kernels." if model.card.simulated else ""
    typer.echo(f"Model {model.id} runs on {model.provider}.{caveat}", err=True)
    return model


def _capture_rows(
    capture: "Capture", model: "Model | None", max_lines: int | None, picture: "Overlay | None"
) -> Iterator[Row]:
    from beltsort.pipeline import offline
    from beltsort.pipeline.overlay import Outline

    found = offline.inspect_capture(capture, model, max_lines or offline.MAX_LINES)
    for number, (kernel, verdict) in enumerate(found, 1):
        if picture:
            decision = verdict.decision if verdict else None
            picture.outlines.append(Outline(number, kernel.place, kernel.mask, decision))
        yield _row(number, verdict) if verdict else {"id": number} | asdict(kernel.place)


def _table_rows(path: Path, model: "Model") -> Iterator[Row]:
    from beltsort.captures.tables import read_spectra, read_table
    from beltsort.pipeline.offline import judge_table

    table = read_spectra(read_table(path))
    judged = zip(table.objects, judge_table(table, model), strict=True)
    for number, (item, verdict) in enumerate(judged, 1):
        yield _row(number, verdict) | {"object": item.name}


def _row(number: int, verdict: Verdict) -> Row:
    return replace(verdict, id=number, time=datetime.now(UTC)).as_json()
