from pathlib import Path
from typing import Annotated

from typer import Argument

from beltsort.cli.options import USUAL_CONFIG, ConfigFile


def restore(
    backup: Annotated[Path, Argument(help="A file that `beltsort backup` made.")],
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Put a stopped line back as it was at a backup. What is there now is set aside."""
    from beltsort.config import load_config
    from beltsort.daemon.backup import restore as restoring
    from beltsort.daemon.mode import stored_mode
    from beltsort.verdict import rfc3339

    settings = load_config(config)
    made, set_aside, later = restoring.restore(settings.line, backup)
    print(f"Line {settings.line.name} is as it was at {rfc3339(made)}.")
    print(f"It will start in the mode `{stored_mode(settings)}`. Its open lot is on hold.")
    if not later.known:
        print("No later records can be read: revoke and hold again whatever has been since.")
    if later.revoked:
        print(f"These tokens stay revoked: {', '.join(sorted(later.revoked))}.")
    for lot, cause in sorted(later.holds):
        print(f"Lot {lot} has been put on hold since ({cause}).")
    if set_aside:
        print(f"What was there before is in {set_aside}.")
