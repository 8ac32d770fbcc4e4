"""One line of the check's report."""

from enum import StrEnum
from typing import NamedTuple


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class Result(NamedTuple):
    grade: Grade
    subject: str
    words: str
