"""A Dask cluster as joblib's back end. It needs the `dask` extra."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client
from distributed.comm.addressing import get_address_host_port
from joblib._dask import DaskDistributedBackend

from beltsort.errors import WorkerError

PATIENCE_S = 4
"""For the scheduler to answer, and again for its first worker."""
_SAME_INSTALL = "install the same beltsort, with the same extras, on the scheduler and every worker"


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    # They would log tracebacks when a scheduler goes; the error says what matters.
    for name in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with _or_else(f"--scheduler cannot use {address!r}: write it as tcp://HOST:PORT"):
        get_address_host_port(address, strict=False)
    with _or_else(f"{address}: no Dask scheduler answers there; start one with `dask scheduler`"):
        client = Client(address, timeout=PATIENCE_S, set_as_default=False)
    with client:
        yield Cluster(client, address)


class Cluster:
    """It has a worker, and all of its workers run this version of beltsort."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        with _or_else(f"{address}: it has no workers; start some with `dask worker {address}`"):
            client.wait_for_workers(1, timeout=PATIENCE_S)
        with _or_else(f"{address}: its workers cannot run beltsort; {_SAME_INSTALL}"):
            versions = client.run(version, "beltsort")
        for worker, theirs in versions.items():
            if theirs != (ours := version("beltsort")):
                raise WorkerError(f"{worker} has beltsort {theirs}, not {ours}; {_SAME_INSTALL}")

    def backend(self, paths: Sequence[Path], shared: Sequence[object]) -> _Backend:
        with _or_else(f"{self._address}: its workers cannot take the work; {_SAME_INSTALL}"):
            unseen = self._client.run(_first_unseen, paths)
            backend = _Backend(client=self._client, scatter=list(shared))
        for worker, path in unseen.items():
            if path:
                raise WorkerError(
                    f"{path}: the Dask worker {worker} cannot see it. Files are not sent, "
                    "so keep them on a share that every machine mounts at the same path."
                )
        return backend


def _first_unseen(paths: Sequence[Path]) -> Path | None:
    return next((path for path in paths if not os.access(path, os.R_OK)), None)


@contextmanager
def _or_else(complaint: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Whatever is raised on the cluster is raised here.
        raise WorkerError(f"{complaint} ({error})") from error


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """Mends two things in joblib's own."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Given just one worker, joblib would do the work here instead."""
        with _or_else("the Dask cluster has lost its scheduler or its workers; see its logs"):
            return max(int(super().effective_n_jobs(n_jobs)), 2)

    def submit(self, func: object, callback: Callable[[object], None]) -> Future[Any]:
        """It is not told of a task that the cluster gave up on, and would wait for ever."""

        def tell(done: Future[Any]) -> None:
            if error := done.exception():
                callback(error)

        future: Future[Any] = super().submit(func, callback)
        future.add_done_callback(tell)
        return future

    def retrieve_result_callback(self, out: object) -> Any:
        if isinstance(out, BaseException):
            raise WorkerError(
                f"the Dask cluster gave up on a task ({out}); see its logs, check that "
                f"its workers have enough memory, and {_SAME_INSTALL}"
            )
        return super().retrieve_result_callback(out)
