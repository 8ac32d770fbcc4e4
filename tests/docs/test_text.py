"""Every page's links, config, commands and paths, against the real thing."""

import re
import shlex
import tomllib

import pytest
import typer

from beltsort.cli import app
from beltsort.config import Config, load_config
from tests.docs.manual import EXAMPLES, PAGES, ROOT, blocks, inlines, page, tokens

every_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
COMMAND = typer.main.get_command(app)


def anchors(path):
    """As GitHub makes them."""
    all_tokens = tokens(path)
    titles = (all_tokens[i + 1] for i, one in enumerate(all_tokens) if one.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-") for title in titles}


def links(path):
    targets = (one.attrGet("href") or one.attrGet("src") for one in inlines(path))
    for target in filter(None, targets):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (path.parent / name).resolve() if name else path, anchor


@every_page
def test_its_links_lead_somewhere(path):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(path)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_example_and_page_is_linked_from_another():
    linked = {target for path in PAGES for target, _ in links(path) if target != path}
    assert {*(ROOT / "docs").iterdir(), *EXAMPLES.glob("*.py")} - linked == set()


@every_page
def test_its_toml_loads_in_place_of_those_sections_of_a_whole_config(path):
    whole = tomllib.loads(blocks(page("configuration"), "toml")[0])
    for block in blocks(path, "toml"):
        Config.model_validate(whole | tomllib.loads(block))


def test_the_rehearsals_config_loads():
    assert load_config(EXAMPLES / "beltsort.toml", {}).actuator.kind == "modbus"


def typed_commands(path):
    """What follows `beltsort` in code blocks, up to the shell's next operator."""
    for block in blocks(path, "sh", "console"):
        for line in block.replace("\\\n", " ").splitlines():
            before = r"(?:^|^\$ |; |&& |\$\(|sudo (?:-u beltsort )?|exec line )"
            yield from re.findall(
                before + r"beltsort (?!beltsort)(.+?)(?=$| \d?>| [#&|]|[;)])", line
            )


def mentioned_commands(path):
    """In running text, where a capital word stands for a value and brackets for a choice."""
    for one in inlines(path):
        if one.type == "code_inline" and one.content.startswith("beltsort "):
            words = re.sub(r"[][]|\|\w+", "", one.content.removeprefix("beltsort "))
            yield re.sub(r"\b[A-Z]+\b", "1", words)


def complaint(line):
    """The parser's, as an exception. Nothing is run."""
    command, words = COMMAND, shlex.split(line)
    try:
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        if not hasattr(command, "commands"):
            command.make_context(command.name, words)
    except Exception as error:  # noqa: BLE001
        return error
    return None


@every_page
def test_its_commands_parse(path):
    assert {line: error for line in typed_commands(path) if (error := complaint(line))} == {}
    # A mention may leave out what is required, or an option's value.
    wrong = {line: complaint(line) for line in mentioned_commands(path)}
    allowed = ("NoneType", "MissingParameter", "BadOptionUsage")
    assert {line: e for line, e in wrong.items() if type(e).__name__ not in allowed} == {}


@pytest.mark.parametrize("line", ["sort", "lot shut", "mode fast", "check --fast", "serve"])
def test_a_wrong_command_does_not_parse(line):
    assert complaint(line)


@every_page
def test_its_code_blocks_name_their_language_so_that_none_goes_unchecked(path):
    bare = [one for one in tokens(path) if one.type in ("fence", "code_block") and not one.info]
    assert [one.content for one in bare] == []


def test_the_architecture_page_names_files_that_exist():
    named = [one.content for one in inlines(page("architecture")) if one.type == "code_inline"]
    paths = [name for name in named if re.fullmatch(r"\w[\w/]*(\.py|/)", name)]
    assert len(paths) > 20
    roots = ROOT, ROOT / "service/beltsort"
    assert [name for name in paths if not any((root / name).exists() for root in roots)] == []
