"""The text of an ENVI header: `key = value` lines, with lists in braces."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from beltsort.captures.text import MB, decode, read_bytes
from beltsort.errors import CaptureError

MAX_HEADER_BYTES = 1 * MB


@dataclass(frozen=True)
class Header:
    """A header's values by lower-case key. A key may have been written more than once."""

    path: Path
    entries: dict[str, list[str]]

    def refusal(self, cause: str) -> CaptureError:
        return CaptureError(f"{self.path}: {cause}")

    def text(self, key: str) -> str:
        """The value, or an empty string where there is none."""
        first, *others = self.entries.get(key, [""])
        if any(other.lower() != first.lower() for other in others):
            raise self.refusal(f"`{key}` is given twice, with different values. Keep one.")
        return first

    def number(self, key: str) -> float | None:
        if not (text := self.text(key)):
            return None
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self.refusal(f"`{key} = {text[:40]}` is not a number. Correct it.") from None

    def positive(self, key: str) -> float | None:
        """The value if it is above 0: recorders write 0 for a setting that they do not know."""
        value = self.number(key)
        return value if value is not None and 1e-9 < value < 1e12 else None

    def count(self, key: str, *, least: int = 1, default: int | None = None) -> int:
        text = self.text(key)
        if not text and default is not None:
            return default
        if not text:
            raise self.refusal(f"`{key}` is missing. Add it, or export the scan again.")
        # Not `1.000`: in half the world that is a thousand.
        whole = re.fullmatch(r"([0-9]{1,15})(?:\.0)?", text)
        if not whole or int(whole[1]) < least:
            raise self.refusal(
                f"`{key} = {text[:40]}` is not a whole number of at least {least}. Correct it."
            )
        return int(whole[1])

    def numbers(self, key: str, expected: int | None = None) -> list[float]:
        """A list's values. Its `expected` length tells decimal commas from separators."""
        text = self.text(key)
        with suppress(ValueError):
            pointed = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
            if len(values := _floats(pointed)) == expected:
                return values
        try:
            return _floats(text)
        except ValueError:
            raise self.refusal(f"`{key}` is not a list of numbers. Correct it.") from None


def read_header(path: Path) -> Header:
    return parse_header(decode(read_bytes(path, MAX_HEADER_BYTES, CaptureError)), path)


def parse_header(text: str, path: Path) -> Header:
    header = Header(path, {})
    if not text.lstrip().upper().startswith("ENVI"):
        kind = "an ESRI header, not an ENVI one" if "NROWS" in text else "not an ENVI header"
        raise header.refusal(f"this is {kind}: it does not start with ENVI. Export as ENVI.")
    lines = (line.strip() for line in text.splitlines() if not line.lstrip().startswith(";"))
    for line in lines:
        name, equals, value = (part.strip() for part in line.partition("="))
        if not equals:
            continue
        key = " ".join(name.lower().replace("_", " ").split())
        braced = _braced(value, lines) if value.startswith("{") else value.partition(";")[0]
        if braced is None:
            raise header.refusal(f"the braces of `{key[:40]}` never close. Is the file cut short?")
        header.entries.setdefault(key, []).append(braced.strip())
    return header


def _braced(opening: str, lines: Iterator[str]) -> str | None:
    """What stands between a brace and the next line's that closes it; None if none does."""
    parts = [opening[1:]]
    while "}" not in parts[-1]:
        if (line := next(lines, None)) is None:
            return None
        parts.append(line)
    return "\n".join(parts).rpartition("}")[0]


def _floats(text: str) -> list[float]:
    values = [float(word) for word in re.split(r"[,;\s]+", text) if word]
    if not all(map(math.isfinite, values)):
        raise ValueError(text)
    return values
