"""Every model that the line has been given, kept so that any verdict can be judged again."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from beltsort.disk import sync
from beltsort.errors import ModelError, RefusalError, StoreError
from beltsort.model.card import Card
from beltsort.model.folder import CARD, FILES, model_id, read_card, read_graph

_DIGEST = slice(-12, None)
"""Only this part of an id names the folder: the rest is free text from the card."""


class Shelf:
    def __init__(self, state_dir: Path) -> None:
        self._root = state_dir / "models"

    def cards(self) -> dict[str, Card]:
        """By id, oldest first, without those that are damaged."""
        return {model_id(card): card for card in map(_sound_card, self._folders()) if card}

    def damaged(self) -> list[str]:
        """The names of the folders whose card is."""
        return [folder.name for folder in self._folders() if not _sound_card(folder)]

    def folder(self, id: str) -> Path:
        if not (folder := self.find(id)):
            raise RefusalError(f"no model has the id {id!r}; upload it, or see /v1/models")
        return folder

    def find(self, id: str) -> Path | None:
        folder = self._root / id[_DIGEST]
        found = id[_DIGEST].isalnum() and (folder / CARD).exists()
        return folder if found and model_id(read_card(folder)) == id else None

    def add(self, source: Path, names: Sequence[str] = FILES) -> str:
        """Copies a model folder in, whole or not at all, and returns its id.

        It takes the place of a copy of itself that has been damaged.
        """
        card = read_card(source)
        read_graph(source, card)
        id = model_id(card)
        if not _is_whole(target := self._root / id[_DIGEST]):
            try:
                self._copy(source, target, names)
            except OSError as error:
                raise StoreError(f"{self._root} cannot keep the model: {error}") from error
        return id

    def remove(self, id: str) -> None:
        """Renamed out of sight first, so that a crash leaves no half of a model."""
        with tempfile.TemporaryDirectory(dir=self._root, prefix=".") as scratch:
            self.folder(id).rename(Path(scratch) / "model")

    def _folders(self) -> list[Path]:
        paths = sorted(self._root.glob(f"[!.]*/{CARD}"), key=lambda path: path.stat().st_mtime_ns)
        return [path.parent for path in paths]

    def _copy(self, source: Path, target: Path, names: Sequence[str]) -> None:
        self._root.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._root, prefix=".") as scratch:
            draft = Path(scratch) / "model"
            draft.mkdir()
            for name in names:
                if (source / name).exists():
                    sync(shutil.copyfile(source / name, draft / name))
            sync(draft)
            if target.exists():
                target.rename(Path(scratch) / "damaged")
            draft.rename(target)
        sync(self._root)


def _sound_card(folder: Path) -> Card | None:
    """None if it cannot be read, or is no longer the one that the folder is named for."""
    try:
        card = read_card(folder)
    except ModelError:
        return None
    return card if model_id(card)[_DIGEST] == folder.name else None


def _is_whole(folder: Path) -> bool:
    card = _sound_card(folder)
    try:
        return bool(card and read_graph(folder, card))
    except ModelError:
        return False
