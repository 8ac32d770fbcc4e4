"""What `train`, `evaluate` and the report say of a model, in words."""

from collections.abc import Iterator

from beltsort.model.card import Card
from beltsort_training.data.dataset import Dataset
from beltsort_training.evaluation.metrics import Estimate
from beltsort_training.evaluation.scoring import Scores


def summary(card: Card, data: Dataset, scores: Scores, all_metrics: bool) -> Iterator[str]:
    yield from introduction(card, data)
    yield from findings(card, scores)
    if scores.classes:
        yield from _class_table(card, scores)
    if all_metrics:
        yield from (f"{name:24} {estimate}" for name, estimate in scores.metrics.items())
    for name, level in scores.levels.items():
        yield f"At {name}, of {level.tested} tested, it missed {level.miss_rate}"
    yield from scores.cautions


def introduction(card: Card, data: Dataset) -> Iterator[str]:
    bands, kind = card.wavelengths_nm, "simulated examples" if data.simulated else "examples"
    unlabelled = f" and {len(data.unlabelled)} unlabelled" if data.unlabelled else ""
    yield (
        f"{card.method} on {len(data.examples)} {kind}{unlabelled}, "
        f"{len(bands)} bands from {bands[0]:g} to {bands[-1]:g} nm"
    )
    if isinstance(taught := card.provenance.get("taught"), dict):
        counts = ", ".join(f"{count} {what}" for what, count in taught.items())
        yield f"Taught from {card.provenance.get('parent')}: {counts}"
    if choice := card.provenance.get("choice"):
        yield f"It chose {choice}"
    if data.left_out:
        yield "Left out: " + ", ".join(f"{count} {why}" for why, count in data.left_out.items())


def findings(card: Card, scores: Scores) -> Iterator[str]:
    metrics = scores.metrics
    yield f"Scores are {scores.basis}" + (", with 95% intervals" if metrics else "")
    names = {
        "balanced_accuracy": "Balanced accuracy",
        "sensitivity": "Bad kernels rejected",
        "specificity": "Good kernels accepted",
    }
    yield from (f"{words} {metrics[name]}" for name, words in names.items() if name in metrics)
    threshold = f"It rejects at a score of {card.thresholds.reject:.3g}"
    if scores.max_miss_rate:
        threshold += (
            f", which misses at most {100 * scores.max_miss_rate:g}% of bad kernels like these, "
            "at 95% confidence"
        )
    yield threshold
    if rates := scores.per_million:
        yield (
            f"With {100 * rates.prevalence:g}% bad: {_whole(rates.good_lost)} good kernels lost in "
            f"a million fed, and {_whole(rates.bad_left)} bad ones left in a million accepted"
        )


def _whole(estimate: Estimate) -> str:
    return f"{estimate.value:,.0f} ({estimate.low:,.0f} to {estimate.high:,.0f})"


def _class_table(card: Card, scores: Scores) -> Iterator[str]:
    names = [label if label.isprintable() else repr(label) for label in scores.classes]
    width = max(map(len, ("class", *names)))
    yield f"{'class':{width}}  should  tested  right label  rejected  of them foreign"
    for name, (label, own) in zip(names, scores.classes.items(), strict=True):
        yield (
            f"{name:{width}}  {'accept' if label in card.accept else 'reject'}  {own.tested:6}  "
            f"{own.labelled_right:11}  {own.rejected:8}  {own.foreign:15}"
        )
