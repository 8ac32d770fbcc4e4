"""From labelled data to a model folder."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from pydantic import JsonValue

from beltsort.arrays import Mask
from beltsort.errors import TrainingError
from beltsort.model.card import MAX_BANDS, Card, Sampling, Thresholds
from beltsort.model.folder import CARD, EXAMPLES, GRAPH, REPORT
from beltsort_training import novelty
from beltsort_training.classifier import Classifier, fit
from beltsort_training.data.dataset import Dataset
from beltsort_training.evaluation.held_out import FOLDS, HeldOut, ThresholdRule, require_enough
from beltsort_training.evaluation.scoring import Scores, capture_cautions, score, split_by
from beltsort_training.examples import examples_npz
from beltsort_training.methods.heads import SteppedHead
from beltsort_training.methods.method import Method
from beltsort_training.progress import Track, silently
from beltsort_training.saving import save
from beltsort_training.splits import Split, folds


class Aims(NamedTuple):
    max_miss_rate: float | None = None
    prevalence: float | None = None
    report: bool = False


class Descent(NamedTuple):
    """What sets apart a model that keeps another's encoder."""

    provenance: Mapping[str, JsonValue]
    testable: Mask
    """(examples,): those that the encoder would not flatter."""
    highest_threshold: float
    cautions: Sequence[str]


def train(
    data: Dataset,
    accept: Sequence[str],
    out: Path,
    method: Method,
    seed: int = 0,
    track: Track = silently,
    aims: Aims = Aims(),  # noqa: B008
    descent: Descent | None = None,
) -> Card:
    """Fit a model, choose its threshold and score it on held-out parts, and save it all."""
    accepted = data.accepted(accept)
    _check(data, accepted)
    splits, basis = _plan(data, method, accepted, seed, aims.max_miss_rate, descent)
    classifier, held_out = _fit_and_test(method, data, accepted, splits, seed, track)
    graph = classifier.graph().SerializeToString()
    card = _card(method, data, accepted, classifier, graph, seed)
    trial, scores = None, Scores(basis="missing")
    if held_out:
        rule = ThresholdRule(aims.max_miss_rate, descent.highest_threshold if descent else 1)
        trial = held_out.trial(card, rule)
        card = held_out.with_threshold(card, rule)
        scores = score(trial, basis, aims.prevalence)
    scores.max_miss_rate = aims.max_miss_rate
    scores.cautions += [*_cautions(data, scores, descent), *(descent.cautions if descent else ())]
    provenance = {**card.provenance, **(descent.provenance if descent else {})}
    card = card.model_copy(update={"scores": scores.model_dump(), "provenance": provenance})
    files = {
        GRAPH: graph,
        CARD: f"{card.model_dump_json(indent=2)}\n".encode(),
        EXAMPLES: examples_npz(classifier, data),
    }
    if aims.report:
        from beltsort_training.report.page import report_html  # Matplotlib is slow to import.

        files[REPORT] = report_html(card, data, classifier, trial, method.slow).encode()
    save(out, files)
    return card


def _check(data: Dataset, accepted: Sequence[str]) -> None:
    if len(data.wavelengths_nm) > MAX_BANDS:
        raise TrainingError(f"{data.source} has over {MAX_BANDS} bands: narrow it by --range-nm")
    distinct = set(zip(data.targets, data.fingerprints, strict=True))
    counts = Counter(data.classes[target] for target, _ in distinct)
    for label in accepted:
        if counts[label] < novelty.FEWEST_EXAMPLES:
            raise TrainingError(
                f"{data.source} has {counts[label]} of {label!r}, too few to tell it from foreign "
                f"objects: an accepted class needs at least {novelty.FEWEST_EXAMPLES} that differ"
            )


def _plan(
    data: Dataset,
    method: Method,
    accept: Sequence[str],
    seed: int,
    max_miss_rate: float | None,
    descent: Descent | None,
) -> tuple[list[Split], str]:
    """The splits to score on, and those in words. A bound that they cannot show fails at once."""
    splits = folds(data.targets, data.units, FOLDS, seed)
    if descent:
        splits = [(fitted, test[descent.testable[test]]) for fitted, test in splits]
        splits = [(fitted, test) for fitted, test in splits if test.size]
    basis = f"out of fold ({len(splits)} folds, split by {split_by(data)})"
    if method.fit_once or (method.slow and not max_miss_rate):
        splits, basis = splits[:1], f"from one fold of {len(splits)} (split by {split_by(data)})"
    if max_miss_rate:
        count = sum(data.examples[at].label not in accept for _, test in splits for at in test)
        require_enough(data, count, f"{count} examples to reject that can be tested", max_miss_rate)
    return splits, basis


def _fit_and_test(
    method: Method,
    data: Dataset,
    accept: Sequence[str],
    splits: Sequence[Split],
    seed: int,
    track: Track,
) -> tuple[Classifier, HeldOut | None]:
    """Each fold repeats all of the method's choices, so that they cannot flatter its scores."""
    outputs = []
    for fitted, test in track(splits, "Scoring on held-out data"):
        classifier = fit(method, data.subset(fitted), accept, seed, track)
        outputs.append(classifier.run(data.subset(test).examples))
    if not (method.fit_once and splits):
        classifier = fit(method, data, accept, seed, track)
    tests = [test for _, test in splits]
    return classifier, HeldOut.gather(data, tests, outputs) if splits else None


def _card(
    method: Method,
    data: Dataset,
    accept: tuple[str, ...],
    classifier: Classifier,
    graph: bytes,
    seed: int,
) -> Card:
    provenance: dict[str, JsonValue] = {
        "beltsort": version("beltsort"),
        "data": data.source.resolve().name,
        "seed": seed,
        "options": dict(method.options),
        "examples": dict(sorted(Counter(example.label for example in data.examples).items())),
        "unlabelled": len(data.unlabelled),
        "left_out": dict(data.left_out),
    }
    if isinstance(classifier.head, SteppedHead) and classifier.head.choice:
        provenance["choice"] = classifier.head.choice
    return Card(
        method=method.name,
        wavelengths_nm=classifier.wavelengths_nm,
        input_units=data.input_units,
        finding=data.finding,
        sampling=Sampling(bin_px=data.sampling.bin_px, resized_to=method.sampling.resized_to),
        exposure_ms=data.exposure_ms,
        pixel_mm=data.pixel_mm,
        classes=data.classes,
        accept=accept,
        grading=data.grading,
        thresholds=Thresholds(novelty=novelty.THRESHOLD),
        simulated=data.simulated,
        provenance=provenance,
        graph_sha256=hashlib.sha256(graph).hexdigest(),
    )


def _cautions(data: Dataset, scores: Scores, descent: Descent | None) -> list[str]:
    cautions = capture_cautions(data)
    if copies := len(data.examples) - len(set(data.fingerprints)):
        cautions.append(f"Exact copies, each grouped with its original: {copies} of the examples.")
    tested = {label for label, own in scores.classes.items() if own.tested}
    if untested := ", ".join(label for label in data.classes if label not in tested):
        want = (
            "taught kernels"
            if descent and not descent.testable.all()
            else "a second object or group"
        )
        cautions.append(f"Not tested, for want of {want}: {untested}.")
    if data.input_units != "reflectance":
        cautions.append("The values are not reflectance, so the model judges tables, not a line.")
    return cautions
