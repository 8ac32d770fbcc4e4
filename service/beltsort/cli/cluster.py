"""A Dask cluster as joblib's back end. It needs the `dask` extra. This module is not a command."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client
from joblib._dask import DaskDistributedBackend

from beltsort.errors import WorkerError

PATIENCE_S = 4
"""For the scheduler to answer, and again for its first worker."""
_SAME_INSTALL = "install the same beltsort, with the same extras, on the scheduler and every worker"


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    try:
        client = Client(address, timeout=PATIENCE_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise WorkerError(
            f"{address}: no Dask scheduler answers there ({error}); start one with "
            "`dask scheduler`, and give its address as tcp://HOST:PORT"
        ) from error
    with client:
        yield Cluster(client, address)


class Cluster:
    """It has a worker, and all of its workers run this version of beltsort."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        with self._asking(f"it has no workers; start some with `dask worker {address}`"):
            client.wait_for_workers(1, timeout=PATIENCE_S)
        with self._asking(f"its workers cannot run beltsort; {_SAME_INSTALL}"):
            versions = client.run(version, "beltsort")
        for worker, theirs in versions.items():
            if theirs != (ours := version("beltsort")):
                raise WorkerError(f"{worker} has beltsort {theirs}, not {ours}; {_SAME_INSTALL}")

    def backend(self, paths: Sequence[Path], shared: Sequence[object]) -> "_Backend":
        with self._asking(f"its workers cannot take the work; {_SAME_INSTALL}"):
            unseen = self._client.run(_first_unseen, paths)
            backend = _Backend(client=self._client, scatter=list(shared))
        for worker, path in unseen.items():
            if path:
                raise WorkerError(
                    f"{path}: the Dask worker {worker} cannot see it. Files are not sent, "
                    "so keep them on a share that every machine mounts at the same path."
                )
        return backend

    @contextmanager
    def _asking(self, otherwise: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Whatever is raised over there is raised here.
            raise WorkerError(f"{self._address}: {otherwise} ({error})") from error


def _first_unseen(paths: Sequence[Path]) -> Path | None:
    return next((path for path in paths if not os.access(path, os.R_OK)), None)


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """Mends two things in joblib's own."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Given just one worker, joblib would do the work here instead."""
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
