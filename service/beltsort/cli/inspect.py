from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from beltsort.cli import workers
from beltsort.cli.rows import Format, Row, print_rows
from beltsort.errors import BeltsortError, TableError
from beltsort.verdict import FIELDS, Place

if TYPE_CHECKING:
    from beltsort.cli.captures import Order
    from beltsort.model.session import Model, Provider

_PLACE = tuple(field.name for field in fields(Place))
_RULING = ("decision", "reason", "label", "score")


def inspect(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Captures (folder, header or data file), folders of them, or a table of spectra.",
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
    jobs: workers.Jobs = None,
    scheduler: workers.Scheduler = None,
) -> None:
    """Find and judge the kernels in captures, or judge the objects in a table."""
    from beltsort.captures.capture import open_capture
    from beltsort.captures.tables import is_table
    from beltsort.cli import pictures
    from beltsort.cli.captures import Order, capture_rows, captures_in
    from beltsort.pipeline.overlay import Overlay

    path, *others = captures = captures_in(inputs)
    if others or scheduler is not None:
        if overlay or sheet:
            raise BeltsortError("--overlay and --sheet are for one capture, on this machine")
        files = (file and file.absolute() for file in (model, white, dark))
        order = Order(*files, provider=provider, max_lines=max_lines)
        _inspect_many(captures, order, format, jobs, scheduler)
        return
    if is_table(path):
        if model is None or overlay or sheet or white or dark:
            raise TableError(
                f"{path}: a table needs --model, and takes no --overlay, --sheet, --white or --dark"
            )
        rows = _table_rows(path, _load(model, provider, jobs))
        print_rows(rows, format, (*FIELDS, "object"), brief=("id", *_RULING, "object"))
        return
    if overlay:
        pictures.check_overlay(overlay)
    if sheet:
        pictures.check_sheet(sheet, overlay)
    capture = open_capture(path, white, dark)
    picture = Overlay(capture) if overlay or sheet else None
    loaded = _load(model, provider, jobs) if model else None
    _print(capture_rows(capture, loaded, max_lines, picture), format, judged=bool(model))
    if overlay and picture:
        pictures.write_overlay(overlay, picture)
    if sheet and picture:
        pictures.write_sheet(
            sheet, picture, {"capture": capture.path, "white": white, "dark": dark}
        )


def _inspect_many(
    captures: list[Path], order: Order, format: Format, jobs: int | None, scheduler: str | None
) -> None:
    from beltsort.cli.captures import inspect_each
    from beltsort.model.cores import load_on_cores, usable_cores

    failures, named = 0, len(captures) > 1

    def rows() -> Iterator[Row]:
        nonlocal failures
        for path, outcome in zip(captures, inspect_each(captures, order), strict=True):
            for words in filter(None, (*outcome.warnings, outcome.failure)):
                typer.echo(f"beltsort: {words}", err=True)
            failures += outcome.failure is not None
            yield from (row | {"capture": str(path)} if named else row for row in outcome.rows)

    with workers.connect(scheduler, jobs) as cluster:
        if order.model:
            model = load_on_cores(order.model, "cpu" if cluster else order.provider, cores=1)
            _announce(model, "the cluster" if cluster else model.provider)
            provider = order.provider if cluster else model.provider
            order = replace(order, model_id=model.id, provider=provider)
            if model.provider == "cuda":  # Each process would fill the GPU with its own copy.
                jobs = jobs or 1
        jobs = min(jobs or usable_cores(), len(captures))
        with workers.spread(cluster, jobs, order.files(captures)):
            _print(rows(), format, bool(order.model), ("capture",) if named else ())
    if failures:
        raise BeltsortError(f"{failures} of {len(captures)} captures could not be inspected")


def _print(rows: Iterator[Row], format: Format, judged: bool, more: tuple[str, ...] = ()) -> None:
    if judged:
        print_rows(rows, format, (*FIELDS, *more), ("id", *_RULING, *_PLACE[:4], "area_px", *more))
    else:
        print_rows(rows, format, ("id", *_PLACE, *more))


def _load(folder: Path, provider: Provider, cores: int | None) -> Model:
    from beltsort.model.cores import load_on_cores, usable_cores

    model = load_on_cores(folder, provider, cores or usable_cores())
    threads = f", in {model.threads} threads" if model.threads > 1 else ""
    _announce(model, model.provider + threads)
    return model


def _announce(model: Model, where: str) -> None:
    caveat = " It knows only simulated kernels." if model.card.simulated else ""
    typer.echo(f"Model {model.id} runs on {where}.{caveat}", err=True)


def _table_rows(path: Path, model: Model) -> Iterator[Row]:
    from beltsort.captures.tables import read_spectra, read_table
    from beltsort.cli.captures import verdict_row
    from beltsort.pipeline.offline import judge_table

    table = read_spectra(read_table(path))
    judged = zip(table.objects, judge_table(table, model), strict=True)
    for number, (item, verdict) in enumerate(judged, 1):
        yield verdict_row(number, verdict) | {"object": item.name}
