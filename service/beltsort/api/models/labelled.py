"""The labelled kernels as training DATA: a zip to download, or a folder for a teach-in."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select

from beltsort.captures.labelled import LISTING, LabelledKernel, Listing
from beltsort.model.folder import family_of
from beltsort.model.shelf import Shelf
from beltsort.pipeline.npz import says_simulated
from beltsort.records.evidence import kernel_file, references_file
from beltsort.records.kept import Kept, kept
from beltsort.records.tables import MAX_ID, events, evidence
from beltsort.verdict import Verdict


def all_labelled(connection: Connection) -> list[Kept]:
    return kept(connection, MAX_ID, labelled=True)


def judged_by(verdict: Verdict) -> str:
    """Its model's id, without the threshold."""
    return (verdict.model or "").partition("@")[0]


def of_family(kernels: Sequence[Kept], shelf: Shelf, model: str) -> list[Kept]:
    """Those judged by this model or its kin. Another's may be another product altogether."""
    families = {id: family_of(card) for id, card in shelf.cards().items()}
    return [one for one in kernels if families.get(judged_by(one.verdict)) == families[model]]


def withdrawn(connection: Connection) -> list[int]:
    """The verdicts that had a label, and have none now."""
    taken_off = select(events.c.detail).where(events.c.kind == "label", events.c.new.is_(None))
    ids = {int(detail.removeprefix("verdict ")) for detail in connection.scalars(taken_off)}
    again = connection.scalars(select(evidence.c.verdict).where(evidence.c.taught.is_not(None)))
    return sorted(ids.difference(again))


@dataclass(frozen=True)
class Export:
    """Files keep the paths that they have below `state_dir`."""

    state_dir: Path
    listing: Listing

    @classmethod
    def of(cls, kernels: Sequence[Kept], withdrawn: list[int], state_dir: Path, line: str) -> Self:
        simulated = cache(says_simulated)

        def listed(verdict: Verdict, label: str) -> LabelledKernel:
            references = references_file(state_dir, str(verdict.calibration))
            return LabelledKernel(
                verdict=verdict.id or 0,
                label=label,
                lot=verdict.lot,
                # Old references do not say, but a simulated model judges no real stream.
                simulated=simulated(references) or judged_by(verdict).startswith("simulated-"),
                counts=kernel_file(state_dir, verdict.id or 0).relative_to(state_dir).as_posix(),
                references=references.relative_to(state_dir).as_posix(),
            )

        rows = [listed(one.verdict, one.taught or "") for one in kernels]
        return cls(state_dir, Listing(line=line, kernels=rows, withdrawn=withdrawn))

    def link_into(self, folder: Path) -> None:
        folder.mkdir()
        (folder / LISTING).write_text(self.listing.model_dump_json(), "utf-8")
        for name in self._names():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to((self.state_dir / name).absolute())

    def zipped(self) -> Iterator[bytes]:
        """A file at a time, and not compressed: that would take a core from the line."""
        chunks = _Chunks()
        with zipfile.ZipFile(chunks, "w") as archive:
            archive.writestr(LISTING, self.listing.model_dump_json(indent=2))
            for name in self._names():
                with suppress(FileNotFoundError):  # Training counts it among those left out.
                    archive.write(self.state_dir / name, name)
                yield chunks.take()
        yield chunks.take()

    def _names(self) -> list[str]:
        kernels = self.listing.kernels
        return sorted({name for one in kernels for name in (one.counts, one.references)})


class _Chunks(io.BytesIO):
    """What has been written since it was last taken. `zipfile` finds that it cannot go back."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
