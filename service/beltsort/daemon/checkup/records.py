"""Whether this release can use the records, and whether the plant's database would take them."""

from collections.abc import Iterator
from contextlib import closing

from beltsort.config import Config
from beltsort.daemon.backup.upgrade import outdated_revision
from beltsort.daemon.checkup.result import Grade, Result
from beltsort.errors import BeltsortError
from beltsort.records.forward.progress import open_forwarder


def check_records(config: Config) -> Iterator[Result]:
    if outdated_revision(config.line.state_dir):
        words = "of an earlier release; the next start backs them up and then upgrades them"
        yield Result(Grade.WARNING, "records", words)


def check_forward(config: Config) -> Iterator[Result]:
    """Never a failure, because the line can sort without it."""
    if not (settings := config.forward):
        return
    try:
        with closing(open_forwarder(settings, config.line)) as forwarder:
            forwarder.rehearse()
    except BeltsortError as error:
        yield Result(Grade.WARNING, "forward", f"records would wait on this machine: {error}")
    else:
        yield Result(Grade.OK, "forward", f"{settings.server} takes this line's records")
