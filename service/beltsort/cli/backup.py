import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from beltsort.cli.options import USUAL_CONFIG, ConfigFile
from beltsort.errors import RefusalError
from beltsort.priority import give_way_to_the_line


def backup(
    to: Annotated[Path, Argument(help="A new .zip file, or a folder to make one in.")],
    config: ConfigFile = USUAL_CONFIG,
    keep: Annotated[
        int | None, Option(min=1, metavar="N", help="Leave only the line's newest N in the folder.")
    ] = None,
) -> None:
    """Copy the line's records, models and settings to one file. The line may be running."""
    give_way_to_the_line()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the draft is removed
    from beltsort.config import load_config
    from beltsort.daemon.backup.backup import back_up, destination, prune

    line = load_config(config).line
    path = destination(line, to)
    if keep and not to.is_dir():
        raise RefusalError(f"`--keep` is for a folder of backups, and {to} is none")
    back_up(line, path, config)
    print(path)
    if keep:
        prune(line, path, keep)
