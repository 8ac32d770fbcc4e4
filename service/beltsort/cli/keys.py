from pathlib import Path
from typing import Annotated

from typer import Argument


def keys(folder: Annotated[Path, Argument(help="A folder that does not exist yet.")]) -> None:
    """Make the CURVE keys that let a sender on another machine feed the line."""
    from beltsort.acquisition.curve import make_keys

    make_keys(folder)
    print(
        f"Name {folder / 'daemon'} as `source.keys` on the daemon's machine.\n"
        f"Move {folder / 'sender'} to the sender's machine, and name it as `source.keys` there."
    )
