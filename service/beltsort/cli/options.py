"""The option that names a line, and the way to that line while it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from beltsort.cli.client import Client

USUAL_CONFIG = Path("beltsort.toml")
ConfigFile = Annotated[Path, Option("--config", metavar="FILE", help="The line's TOML file.")]


def connect(config: Path) -> Client:
    """The running line. Imported only now, so that `--help` stays fast."""
    from beltsort.cli.client import Client

    return Client(config)
