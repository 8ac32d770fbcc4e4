from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from beltsort.cli import learning
from beltsort.errors import TrainingError


def _of_method(help: str, **more: Any) -> Any:
    return Option(help=help, rich_help_panel="Options of one method", **more)


def train(
    data: learning.Data,
    out: Annotated[Path, Option(help="The model folder to write, or to replace.")],
    accept: Annotated[
        str | None,
        Option(
            metavar="LABEL[,LABEL]",
            help="The classes to let through. With --from, by default those that its model does.",
        ),
    ] = None,
    parent: Annotated[
        Path | None,
        Option("--from", metavar="MODEL", help="Teach this model the data, keeping its encoder."),
    ] = None,
    method: Annotated[
        str | None,
        Option(
            show_default="auto",
            help="auto, patch-lda, proto-ds, self-training, inception-resnet, lda, pls-da, svm, "
            "qda, tree, random-forest, adaboost or xgboost.",
        ),
    ] = None,
    max_miss_rate: Annotated[
        str | None,
        Option(metavar="SHARE", help="Miss no more bad kernels than this, at 95% confidence."),
    ] = None,
    prevalence: learning.Prevalence = None,
    cuts: learning.Cuts = None,
    grades: learning.Grades = None,
    unlabelled: learning.Unlabelled = None,
    range_nm: learning.RangeNm = None,
    units: Annotated[
        Literal["reflectance", "other"] | None,
        Option(show_default="by its values", help="What a table of spectra holds."),
    ] = None,
    seed: learning.Seed = 0,
    report: Annotated[bool, Option(help="Write report.html into the model folder.")] = True,
    base: Annotated[
        str | None, _of_method("self-training: pls-da, lda, random-forest, adaboost or xgboost.")
    ] = None,
    rebalance: Annotated[
        str | None, _of_method("self-training: random, mean, smote or reverse.")
    ] = None,
    unlabelled_ratio: Annotated[
        int | None, _of_method("self-training: pixels for each labelled kernel.")
    ] = None,
    pretraining: Annotated[bool | None, _of_method("proto-ds: contrastive pretraining.")] = None,
    dice: Annotated[bool | None, _of_method("proto-ds: the Dice loss.")] = None,
    size: Annotated[
        str | None,
        _of_method(
            "inception-resnet: compact, lightweight, deep, plain-inception or plain-resnet.",
            show_default="one that keeps up here",
        ),
    ] = None,
    width: Annotated[
        float | None, _of_method("inception-resnet: the share of the paper's channels.")
    ] = None,
    bands: Annotated[str | None, _of_method("inception-resnet: 4, 6, 8 or pca.")] = None,
    epochs: Annotated[int | None, _of_method("inception-resnet: the most to train.")] = None,
    minutes: Annotated[float | None, _of_method("inception-resnet: the most to train.")] = None,
) -> None:
    """Learn a model from labelled kernels, and say how good it is."""
    given = {
        "base": base,
        "rebalance": rebalance,
        "unlabelled_ratio": unlabelled_ratio,
        "pretraining": pretraining,
        "dice": dice,
        "size": size,
        "width": width,
        "bands": bands,
        "epochs": epochs,
        "minutes": minutes,
    }
    given = {key: value for key, value in given.items() if value is not None}
    fixed = {"cuts": cuts, "grades": grades, "unlabelled": unlabelled, "range_nm": range_nm}
    _check_options(parent, accept, {"method": method, **fixed, **given})
    with learning.needing_the_extra():
        from beltsort_training import training
        from beltsort_training.data.loading import load_for
        from beltsort_training.evaluation.scoring import Scores
        from beltsort_training.evaluation.summary import summary
        from beltsort_training.methods import method_named
        from beltsort_training.progress import on_stderr
        from beltsort_training.resuming import resumable
        from beltsort_training.saving import check_destination
        from beltsort_training.teaching import Parent, teach

        aims = training.Aims(
            max_miss_rate=learning.share("--max-miss-rate", max_miss_rate),
            prevalence=learning.share("--prevalence", prevalence),
            report=report and not parent,  # It shows pixels, and a model keeps none.
        )
        check_destination(out)
        accepted = [] if accept is None else accept.split(",")
        if parent:
            pupil = Parent(parent)
            with on_stderr() as track:
                dataset = load_for(pupil.card, data, track)
                dataset = replace(dataset, input_units=units or dataset.input_units)
                card, dataset = teach(pupil, dataset, accepted, out, seed, track, aims)
        else:
            chosen = method_named(method or "auto", given)
            with on_stderr() as track, resumable(chosen, out) as chosen:
                dataset = learning.read_data(
                    data, track, chosen.sampling,
                    range_nm=range_nm, cuts=cuts, grades=grades, unlabelled=unlabelled,
                )  # fmt: skip
                dataset = replace(dataset, input_units=units or dataset.input_units)
                card = training.train(dataset, accepted, out, chosen, seed, track, aims)
    lines = summary(card, dataset, Scores.model_validate(card.scores), all_metrics=False)
    print(f"Wrote {out}", *lines, sep="\n")


def _check_options(parent: Path | None, accept: str | None, afresh: Mapping[str, object]) -> None:
    """`afresh` are the options that only a new encoder could follow."""
    if not parent and accept is None:
        raise TrainingError("name the classes to let through, as in `--accept good`")
    if parent and (given := [name for name, value in afresh.items() if value is not None]):
        raise TrainingError(
            f"--from keeps the method, bands and grades of {parent}: "
            f"leave out --{given[0].replace('_', '-')}, or train afresh"
        )
