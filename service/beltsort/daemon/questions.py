"""How the API asks a process for something, and gets its answer or its refusal."""

import contextlib
import pickle
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from beltsort.errors import BeltsortError

_POLL_S = 0.005


@dataclass(frozen=True)
class Question:
    """The answer is left in a file of the run folder, so that answering never waits."""

    request: object
    path: Path
    until_ns: int

    @classmethod
    def about(cls, request: object, folder: Path, patience_s: float) -> Self:
        until_ns = time.monotonic_ns() + round(patience_s * 1e9)
        return cls(request, folder / f"answer-{uuid.uuid4().hex}", until_ns)

    @property
    def abandoned(self) -> bool:
        """Then it must not be acted on: the asker has been told that nothing happened."""
        return time.monotonic_ns() > self.until_ns

    def answer(self, answer: object) -> None:
        """A `BeltsortError` is raised at the asker."""
        if not self.abandoned:
            draft = self.path.with_suffix(".draft")
            draft.write_bytes(pickle.dumps(answer))
            draft.replace(self.path)

    def answer_by(self, work: Callable[[], object]) -> None:
        """With what `work` returns, or the `BeltsortError` that it raises."""
        try:
            self.answer(work())
        except BeltsortError as error:
            self.answer(error)

    def wait(self) -> Any:
        """Raises `TimeoutError` if no answer comes."""
        while True:
            last_look = self.abandoned
            time.sleep(_POLL_S)
            with contextlib.suppress(FileNotFoundError):
                answer = pickle.loads(self.path.read_bytes())
                self.path.unlink()
                if isinstance(answer, BeltsortError):
                    raise answer
                return answer
            if last_look:
                raise TimeoutError
