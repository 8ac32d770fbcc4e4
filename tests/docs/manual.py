"""Reads the manual's pages as a Markdown renderer does."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return ROOT / "docs" / f"{name}.md"


def tokens(path):
    return MarkdownIt("commonmark").enable("table").parse(path.read_text())


def inlines(path):
    return [child for token in tokens(path) for child in token.children or ()]


def blocks(path, *languages):
    fences = (token for token in tokens(path) if token.type == "fence")
    return [fence.content for fence in fences if fence.info in languages]


def spans(cell):
    """What is between backticks."""
    return re.findall(r"`([^`]+)`", cell)


def rows(path, first_column):
    """(the headings above it, its cells) for each row of the tables that begin with that column."""
    found, headings, cells, columns, all_tokens = [], [], [], [], tokens(path)
    for token, following in zip(all_tokens, [*all_tokens[1:], None], strict=True):
        match token.type:
            case "heading_open":
                headings = [*headings[: int(token.tag[1]) - 1], following.content.strip("`[]")]
            case "tr_open":
                cells = []
            case "th_open" | "td_open":
                cells.append(following.content)
                columns = cells if token.type == "th_open" else columns
            case "tr_close" if cells is not columns and columns[0] == first_column:
                found.append((headings[1:], cells))
    return found


def listed(path, first_column):
    """The names in that column, each as often as it is there."""
    return sorted(name for _, cells in rows(path, first_column) for name in spans(cells[0]))
