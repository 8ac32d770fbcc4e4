import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from beltsort.errors import TrainingError


def train(
    data: Annotated[Path, Argument(help="Class folders, or a table of boxes or of spectra.")],
    accept: Annotated[str, Option(metavar="LABEL[,LABEL]", help="The classes to let through.")],
    out: Annotated[Path, Option(help="The model folder to write, or to replace.")],
    method: Annotated[str, Option(help="patch-lda, lda or proto-ds.")] = "patch-lda",
    range_nm: Annotated[
        str | None,
        Option(metavar="LOW-HIGH", show_default="all but noisy ends", help="The bands to use."),
    ] = None,
    units: Annotated[
        Literal["reflectance", "other"] | None,
        Option(show_default="by its values", help="What a table of spectra holds."),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For the splits and the fit.")] = 0,
) -> None:
    """Learn a model from labelled kernels."""
    try:
        from beltsort_training.data.bands import bands_within, quiet_bands
        from beltsort_training.data.loading import load
        from beltsort_training.methods import method_named
        from beltsort_training.progress import on_stderr
        from beltsort_training.saving import check_destination
        from beltsort_training.summary import summary
        from beltsort_training.training import train as train_model

        chosen = method_named(method)
    except ModuleNotFoundError as error:
        raise TrainingError(
            f"training needs the `train` extra ({error}): pip install 'beltsort[train]'"
        ) from error

    limits_nm = _limits_nm(range_nm) if range_nm else None
    check_destination(out)
    with on_stderr() as track:
        dataset = load(data, track, chosen.sampling)
        bands = bands_within(dataset, *limits_nm) if limits_nm else quiet_bands(dataset)
        dataset = replace(dataset.cropped(bands), input_units=units or dataset.input_units)
        card = train_model(dataset, accept.split(","), out, chosen, seed, track)
    print(f"Wrote {out}", *summary(card, dataset), sep="\n")


def _limits_nm(text: str) -> tuple[float, float]:
    found = re.fullmatch(r" *(\d+\.?\d*) *- *(\d+\.?\d*) *", text)
    if not found:
        raise TrainingError(f"--range-nm cannot use {text!r}: write it as 1000-1600")
    return float(found[1]), float(found[2])
