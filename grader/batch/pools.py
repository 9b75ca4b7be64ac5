"""Where the workers are: processes of our own, or a Dask cluster. Both are an Executor."""
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

from grader.batch import worker
from grader.batch.local_workers import LocalWorkers, WorkerDiedError
from grader.errors import GraderError, UsageError
from grader.system.cores import count_cores

CONNECT_SECONDS = 10
CLUSTER_GONE = "The cluster went away. Run the same command to go on."


class Pool(NamedTuple):
    executor: Executor
    count_workers: Callable[[], int]
    width: Callable[[], int]  # How many submissions to have under way.
    worker_died: type[Exception]


@contextmanager
def local_pool(jobs: int | None) -> Iterator[Pool]:
    count = jobs or count_cores()
    with LocalWorkers(count) as executor:
        yield Pool(executor, lambda: count, lambda: 2 * count, WorkerDiedError)


@contextmanager
def dask_pool(address: str, jobs: int | None, job_name: str) -> Iterator[Pool]:
    from distributed import Client, KilledWorker

    def count_workers() -> int:
        try:
            return len(client.nthreads())
        except Exception:
            raise GraderError(CLUSTER_GONE) from None

    connect: Any = Client  # Dask has no type annotations here.
    logging.disable()  # Dask would log tracebacks for a lost connection, before our message.
    with ExitStack() as stack:
        try:
            client = stack.enter_context(connect(address, timeout=CONNECT_SECONDS))
        except Exception as error:  # Dask has a different one for each thing that can be wrong.
            raise UsageError(f"Cannot use a Dask scheduler at {address}: {error}") from None
        yield Pool(client.get_executor(pure=False), count_workers,
                   lambda: jobs or 2 * max(1, count_workers()), KilledWorker)
        with suppress(OSError):
            client.run(worker.finish, job_name, on_error="ignore")
