"""Reads a model folder, which may have come from anywhere."""

import hashlib
import stat
from pathlib import Path

from pydantic import ValidationError

from beltsort.errors import ModelError, explain
from beltsort.model.card import Card
from beltsort.model.graph import check_self_contained

CARD, GRAPH, EXAMPLES = "card.json", "model.onnx", "examples.npz"
REPORT = "report.html"
FILES = (CARD, GRAPH, EXAMPLES)
MAX_MEGABYTES = {CARD: 1, GRAPH: 320, EXAMPLES: 256}
MEND = "copy the model again, or train it again"


def read_card(folder: Path) -> Card:
    try:
        return Card.model_validate_json(_read(folder / CARD), strict=True)
    except ValidationError as error:
        raise ModelError(f"{folder / CARD} is damaged ({explain(error)}): {MEND}") from error


def model_id(card: Card) -> str:
    """The card holds the graph's hash and the thresholds: all that sways a verdict.

    Defaults are left out, so that a field added by a later version changes no id.
    """
    digest = hashlib.sha256(card.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    return f"{'simulated-' if card.simulated else ''}{card.method}-{digest[:12]}"


def family_of(card: Card) -> str:
    """The id of the model that was trained afresh, and from which this one was taught."""
    return str(card.provenance.get("family") or model_id(card))


def read_graph(folder: Path, card: Card) -> bytes:
    """The encoded graph, if it is the card's and can reach nothing outside itself."""
    path = folder / GRAPH
    graph = _read(path)
    if hashlib.sha256(graph).hexdigest() != card.graph_sha256:
        raise ModelError(f"{path} does not have the hash that {CARD} gives: {MEND}")
    try:
        check_self_contained(memoryview(graph))
    except ValueError as error:
        raise ModelError(
            f"{path} is refused, as {error}: export it as one file of standard operators"
        ) from error
    return graph


def _read(path: Path) -> bytes:
    limit_mb = MAX_MEGABYTES[path.name]
    try:
        found = path.lstat()
        if not stat.S_ISREG(found.st_mode):
            raise ModelError(f"{path} is a link or not a file: put the file itself in the folder")
        if found.st_size > limit_mb * 2**20:
            raise ModelError(f"{path} is over the limit of {limit_mb} MB: train a smaller model")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(
            f"{path} cannot be read ({error.strerror}): name a folder that `beltsort train` wrote"
        ) from error
