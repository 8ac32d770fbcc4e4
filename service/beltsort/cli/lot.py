import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlencode

from typer import Argument, Option, Typer

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect
from beltsort.errors import BeltsortError

if TYPE_CHECKING:
    from beltsort.cli.client import Client

lot = Typer(help="Open and close lots, test and release them, and get their reports.")

Name = Annotated[str, Argument(help="The lot's name.")]
Reason = Annotated[str, Option(help="It goes into the lot's report.")]
Out = Annotated[Path | None, Option(metavar="FILE", show_default="standard output")]


@lot.command("list")
def list_lots(config: ConfigFile = USUAL_CONFIG) -> None:
    """Every lot, with its state and totals."""
    line, after = connect(config), 0
    while (page := line.get(f"/v1/lots?after={after}"))["items"]:
        after = page["next"]
        for each in page["items"]:
            _show(each)


@lot.command("open")
def open_lot(
    name: Name,
    product: Annotated[str | None, Option(help="Left out, the line runs on as it is.")] = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Close the open lot, apply the product and open this one: all of it, or none."""
    _show(connect(config).call("POST", "/v1/lots", {"name": name, "product": product}, 60))


@lot.command()
def close(config: ConfigFile = USUAL_CONFIG) -> None:
    """Close the open lot. Verdicts then go to the day's automatic one."""
    line = connect(config)
    if not (name := line.get("/v1/setup")["lot"]):
        raise BeltsortError("no lot is open, so there is none to close")
    _show(line.call("POST", f"{_route(line, name)}/close"))


@lot.command()
def hold(name: Name, reason: Reason, config: ConfigFile = USUAL_CONFIG) -> None:
    """Put a lot on hold."""
    line = connect(config)
    _show(line.call("POST", f"{_route(line, name)}/hold", {"reason": reason}))


@lot.command()
def release(name: Name, reason: Reason, config: ConfigFile = USUAL_CONFIG) -> None:
    """Release a lot that is on hold."""
    line = connect(config)
    _show(line.call("POST", f"{_route(line, name)}/release", {"reason": reason}))


@lot.command()
def challenge(
    pieces: Annotated[str, Argument(help="What is seeded, such as 'shell, 5 mm'.")],
    fed: Annotated[int, Option(help="How many.")],
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Start a challenge test. Stop the product first, and feed the seeded pieces alone."""
    connect(config).call("POST", "/v1/challenge", {"pieces": pieces, "fed": fed})
    print("Feed the pieces, count those in the reject bin, and run `beltsort lot recovered N`.")


@lot.command()
def recovered(count: int, config: ConfigFile = USUAL_CONFIG) -> None:
    """End the challenge test with the count of seeded pieces in the reject bin."""
    test = connect(config).call("POST", "/v1/challenge/end", {"recovered": count})
    print(", ".join(f"{test[key]} {key}" for key in ("fed", "detected", "recovered")))


@lot.command()
def report(
    name: Name,
    format: Literal["html", "csv", "json"] = "html",
    out: Out = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """The lot's report."""
    _download(connect(config), name, f"report.{format}".removesuffix(".json"), out)


@lot.command()
def export(
    name: Name,
    format: Literal["csv", "jsonl"] = "csv",
    out: Out = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Every stored verdict of the lot."""
    _download(connect(config), name, f"verdicts.{format}", out)


def _route(line: Client, name: str) -> str:
    for each in line.get(f"/v1/lots?{urlencode({'name': name})}")["items"]:
        return f"/v1/lots/{each['id']}"
    raise BeltsortError(f"no lot is named {name!r}; `beltsort lot list` shows them")


def _download(line: Client, name: str, what: str, out: Path | None) -> None:
    """A file appears only when it is whole."""
    chunks = line.stream("GET", f"{_route(line, name)}/{what}")
    if not out:
        sys.stdout.buffer.writelines(chunks)
        return
    draft = Path(f"{out}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(out)
    except OSError as error:
        raise BeltsortError(f"{out} cannot be written ({error.strerror}); choose another") from None
    finally:
        if draft.is_file():
            draft.unlink()


def _show(lot: dict[str, Any]) -> None:
    totals = ", ".join(f"{lot[key]:,} {key}" for key in ("accepted", "rejected", "missed"))
    state = f"ON HOLD ({lot['hold']})" if lot["hold"] else lot["state"]
    print(f"{lot['name']}: {state}; {totals}")
