"""The daemon's log, which is quiet while all is well."""

import logging


def log_to_stderr(process: str) -> None:
    logging.basicConfig(format=f"%(asctime)s %(levelname)s {process}: %(message)s")
