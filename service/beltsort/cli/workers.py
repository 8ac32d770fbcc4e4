"""Where `inspect` and `compare` run their tasks: on local cores, or on a Dask cluster.

Either is a back end of joblib, so the loops themselves are the same.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from beltsort.errors import WorkerError

if TYPE_CHECKING:
    from beltsort.cli.cluster import Cluster

Jobs = Annotated[
    int | None, Option(min=1, show_default="one a core", help="Local processes to use.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Use this Dask cluster, such as tcp://lab:8786.")
]


def connect(scheduler: str | None, jobs: int | None) -> AbstractContextManager[Cluster | None]:
    """The cluster, if one is named."""
    if scheduler is None:
        return nullcontext()
    if jobs:
        raise WorkerError("--scheduler uses all of the cluster's workers; leave out --jobs")
    try:
        from beltsort.cli.cluster import connected
    except ModuleNotFoundError as error:
        raise WorkerError(
            f"--scheduler needs the `dask` extra ({error}): "
            "in beltsort's clone, pip install '.[dask]'"
        ) from error
    return connected(scheduler)


@contextmanager
def spread(
    cluster: Cluster | None,
    jobs: int | None,
    paths: Sequence[Path] = (),
    shared: Sequence[object] = (),
) -> Iterator[None]:
    """Inside, joblib's loops run on the cluster, or else in `jobs` local processes.

    Every worker must see the `paths`, and is sent each `shared` argument only once.
    """
    from concurrent.futures import BrokenExecutor

    from joblib import parallel_config

    from beltsort.model.cores import usable_cores

    backend = cluster.backend(paths, shared) if cluster else "loky"
    try:
        with parallel_config(backend, n_jobs=jobs or usable_cores()):
            yield
    except BrokenExecutor as error:
        raise WorkerError(
            "a worker process was killed, most likely for lack of memory; give fewer --jobs"
        ) from error
