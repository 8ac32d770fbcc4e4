import io
import zipfile
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from typer import Argument, Option, Typer, echo

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect

model = Typer(help="Upload, try, activate and roll back models while the line sorts.")

_JOB_S = 700


@model.command("list")
def list_models(config: ConfigFile = USUAL_CONFIG) -> None:
    """The line's models, oldest first."""
    models = connect(config).get("/v1/models")
    for folder in models["damaged"]:
        echo(f"The card in state_dir/models/{folder} is damaged: upload it again.", err=True)
    for each in models["items"]:
        print(f"{each['id']}: {', '.join(each['card']['classes'])}{' (active)' * each['active']}")


@model.command()
def upload(folder: Path, config: ConfigFile = USUAL_CONFIG) -> None:
    """Have the line check and keep a model, and print its id. It is not activated."""
    from beltsort.model.folder import FILES, read_card, read_graph

    read_graph(folder, read_card(folder))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in filter(Path.is_file, (folder / name for name in FILES)):
            archive.writestr(path.name, path.read_bytes())
    print(connect(config).call("POST", "/v1/models", packed.getvalue(), _JOB_S)["id"])


@model.command()
def activate(id: str, config: ConfigFile = USUAL_CONFIG) -> None:
    """Swap to this model, at its own threshold."""
    _show(connect(config).call("POST", f"/v1/models/{quote(id, safe='')}/activate", None, 60))


@model.command()
def rollback(config: ConfigFile = USUAL_CONFIG) -> None:
    """Swap back to the model that ran before, at the threshold that it had."""
    _show(connect(config).call("POST", "/v1/models/rollback", None, 60))


@model.command()
def threshold(
    value: Annotated[float, Argument(help="Kernels with this score or more are rejected.")],
    apply: Annotated[bool, Option("--apply", help="Set it, too.")] = False,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Show what a threshold would have done to the latest kernels."""
    line = connect(config)
    seen = line.get(f"/v1/threshold/preview?threshold={quote(repr(value))}")
    print(
        f"Of the latest {seen['kernels']:,} kernels, {seen['rejected']:,} were rejected; "
        f"at {value:g} it would be {seen['would_reject']:,}."
    )
    if apply:
        _show(line.call("PUT", "/v1/threshold", {"threshold": value}))


@model.command()
def recheck(
    id: Annotated[str | None, Argument(help="Left out, the active one.")] = None,
    threshold: float | None = None,
    lot: str | None = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Judge the stored kernels again, and list the verdicts that would change."""
    asked = {"model": id, "threshold": threshold, "lot": lot}
    result = connect(config).call("POST", "/v1/recheck", asked, _JOB_S)
    for change in result["changes"]:
        old, new = (
            "{decision} ({reason}, {label})".format(**change[key]) for key in ("old", "new")
        )
        print(f"{change['id']}: {old} -> {new}")
    echo(f"{len(result['changes']):,} of {result['judged']:,} verdicts would change.", err=True)
    if result["skipped"]:
        echo(f"{result['skipped']:,} were skipped; the last was {result['last_skipped']}", err=True)


def _show(setup: dict[str, Any]) -> None:
    id, threshold = setup["recipe"]["model"], setup["recipe"]["threshold"]
    print(f"Sorting with {id} at {'its own threshold' if threshold is None else threshold}.")
