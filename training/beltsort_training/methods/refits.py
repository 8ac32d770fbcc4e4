"""How each method's head is fitted again from embeddings alone, and so without torch."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from beltsort.errors import TrainingError
from beltsort.model.card import Card
from beltsort_training.methods import BUILDERS, method_named
from beltsort_training.methods.auto.choice import choose_head, views_named_in
from beltsort_training.methods.heads import fit_prototypes, fit_softmax
from beltsort_training.methods.method import Head, Rows


class Refit(NamedTuple):
    fit_head: Callable[[Rows], Head]
    encoder_learned: bool


def refit_of(folder: Path, card: Card) -> Refit:
    if card.method not in BUILDERS:
        raise TrainingError(
            f"{folder} is of the method {card.method!r}, whose head beltsort cannot fit: "
            "train a model afresh, without --from"
        )
    match card.method:
        case "auto":
            proven = views_named_in(str(card.provenance.get("choice", "")))
            return Refit(partial(choose_head, challengers=proven), encoder_learned=False)
        case "proto-ds":
            return Refit(fit_prototypes, encoder_learned=True)
        case "inception-resnet":
            return Refit(fit_softmax, encoder_learned=True)
    method = method_named(card.method, options_of(card))
    return Refit(method.fit_head, method.encoder_learns)


def options_of(card: Card) -> dict[str, str]:
    """Those that its method was given."""
    options = card.provenance.get("options")
    return {key: str(value) for key, value in options.items()} if isinstance(options, dict) else {}
