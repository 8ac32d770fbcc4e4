from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from beltsort.cli import learning


def evaluate(
    data: learning.Data,
    model: Annotated[Path, Option(metavar="DIR", help="The model folder.")],
    prevalence: learning.Prevalence = None,
    cuts: learning.Cuts = None,
    grades: learning.Grades = None,
    format: Annotated[Literal["table", "json"], Option()] = "table",
) -> None:
    """Score a model on labelled kernels."""
    with learning.needing_the_extra():
        from beltsort.model.session import Model
        from beltsort_training.data.loading import load_for
        from beltsort_training.evaluation.evaluating import evaluate as score
        from beltsort_training.evaluation.summary import summary
        from beltsort_training.progress import on_stderr

    share = learning.share("--prevalence", prevalence)
    loaded = Model(model, "cpu")
    card = loaded.card
    grading = learning.grading_of(cuts, grades)
    with on_stderr() as track:
        dataset = load_for(card, data, track, grading)
        scores = score(model, loaded, dataset, share, track)
    if format == "json":
        print(scores.model_dump_json(indent=2))
    else:
        print(*summary(card, dataset, scores, all_metrics=True), sep="\n")
