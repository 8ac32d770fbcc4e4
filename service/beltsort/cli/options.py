"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

USUAL_CONFIG = Path("beltsort.toml")
ConfigFile = Annotated[Path, Option("--config", metavar="FILE", help="The line's TOML file.")]
