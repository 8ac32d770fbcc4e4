from collections import Counter
from functools import partial
from typing import Annotated

from typer import Option, echo

from beltsort.cli import learning, workers
from beltsort.cli.rows import Format, print_rows
from beltsort.errors import TrainingError

_BRIEF = (
    *("minority", "method", "balanced_accuracy", "balanced_accuracy_ci", "behind", "paired_se"),
    *("macro_f1", "macro_auc", "sensitivity", "specificity"),
)


def compare(
    data: learning.Data,
    methods: Annotated[
        str, Option(metavar="NAME[:OPTION=VALUE],...", help="As for train --method.")
    ] = "auto,lda,pls-da,svm,random-forest",
    accept: Annotated[
        str | None,
        Option(metavar="LABEL[,LABEL]", show_default="the commonest", help="The good classes."),
    ] = None,
    minority: Annotated[
        str, Option(metavar="N,...", help="Train on so many of each other class.")
    ] = "1,5,10,15,20,all",
    splits: Annotated[int, Option(min=2, help="Each tests 30% of the data.")] = 10,
    shuffle_labels: Annotated[
        bool, Option("--shuffle-labels", help="Shuffle them by group, to see what chance scores.")
    ] = False,
    cuts: learning.Cuts = None,
    grades: learning.Grades = None,
    unlabelled: learning.Unlabelled = None,
    range_nm: learning.RangeNm = None,
    seed: learning.Seed = 0,
    jobs: workers.Jobs = None,
    scheduler: workers.Scheduler = None,
    format: Annotated[
        Format, Option(case_sensitive=False, help="csv and jsonl hold every metric.")
    ] = Format.TABLE,
    paper: Annotated[
        bool,
        Option("--paper", help="Instead, narrow networks against classical methods on few bands."),
    ] = False,
    epochs: Annotated[int, Option(min=1, help="The most for each network of --paper.")] = 10,
) -> None:
    """Rank methods on the same splits, with ever fewer bad kernels to learn from."""
    names = ["inception-resnet:size=compact"] if paper else [n.strip() for n in methods.split(",")]
    sizes = _sizes(minority)
    if paper and scheduler is not None:
        raise TrainingError("--paper runs on this machine only; leave out --scheduler")
    with workers.connect(scheduler, jobs) as cluster, learning.needing_the_extra():
        from beltsort_training.evaluation import comparing
        from beltsort_training.evaluation.scoring import capture_cautions, split_by
        from beltsort_training.progress import on_stderr

        with on_stderr() as track:
            read = partial(
                learning.read_data, data, track,
                range_nm=range_nm, cuts=cuts, grades=grades, unlabelled=unlabelled,
            )  # fmt: skip
            entrants = comparing.entered(names, read)
            dataset = entrants[names[0]]
            counts = Counter(example.label for example in dataset.examples)
            good = dataset.accepted(accept.split(",") if accept else [counts.most_common(1)[0][0]])
            if paper:
                from beltsort_training.methods.inception import paper_table

                rows = paper_table.table(dataset, good, epochs, seed, track)
                columns = brief = paper_table.COLUMNS
            else:
                contest = comparing.Contest(
                    entrants=entrants,
                    accept=good,
                    minorities=comparing.possible_sizes(dataset, good, sizes),
                    splits=splits,
                    seed=seed,
                    shuffled=shuffle_labels,
                )
                with workers.spread(cluster, jobs, shared=[contest]):
                    results = comparing.compare(contest, track)
                rows = list(comparing.ranking(contest, results))
                columns, brief = comparing.COLUMNS, _BRIEF
    kind = "simulated examples" if dataset.simulated else "examples"
    over = "one split" if paper else f"{splits} splits"
    basis = f"{over} by {split_by(dataset)} of {counts.total()} {kind}"
    for line in (
        f"Per cent, over {basis}; accepting {', '.join(good)}",
        *capture_cautions(dataset),
    ):
        echo(line, err=True)
    print_rows(iter(rows), format, columns, brief)


def _sizes(text: str) -> list[int | None]:
    words = [word.strip() for word in text.split(",")]
    if not all(word == "all" or (word.isdecimal() and int(word)) for word in words):
        raise TrainingError(f"--minority cannot use {text!r}: write it as 1,5,20,all")
    return [None if word == "all" else int(word) for word in words]
