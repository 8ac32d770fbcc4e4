"""When two labels are the same label."""

import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))


def normalise_label(text: str) -> str:
    """One spelling for labels that differ only in case or spacing: lower case, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_INVISIBLE)).lower().split())
