"""Keeps the workers busy with a few submissions at a time, and outlives their deaths."""
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from grader.batch import worker
from grader.batch.pools import CLUSTER_GONE, Pool
from grader.batch.worker import Fault, Graded, Job
from grader.errors import GraderError
from grader.grading.reference import Solution
from grader.read.submission import Submission

REFERENCE = "reference"  # Its key among the submissions.
MAX_DEATHS = 8  # Of workers, on one submission.
PAUSE_SECONDS = 0.2  # Longer after each death, so that a shortage of memory can pass.
LOOK_SECONDS = 1  # How often to see that there still is a worker.
NO_WORKER_SECONDS = 60
Finished = tuple[str, bytes | Fault]


class GradingTask(NamedTuple):
    key: str
    submission: Submission
    deaths: int = 0


class Dispatcher(ExitStack):
    """Grades submissions, each under a key. No worker starts until there is work for it.

    The reference goes first. Other workers start on submissions beside it, but no result is
    handed out until it has earned everything.
    """

    def __init__(self, job: Job, open_pool: Callable[[], AbstractContextManager[Pool]],
                 reference: Solution) -> None:
        super().__init__()
        self.job, self.open_pool, self.reference = job, open_pool, reference
        self.has_started = self.has_reference_passed = False
        self.running: dict[Future[Any], GradingTask] = {}
        self.finished: deque[Finished] = deque()

    @cached_property
    def pool(self) -> Pool:
        return self.enter_context(self.open_pool())

    def start(self, key: str, submission: Submission) -> None:
        self._start_reference()
        self._submit(GradingTask(key, submission))

    def check_reference(self) -> None:
        """Wait until the reference is graded. Raise GraderError unless it earns everything."""
        self._start_reference()
        while not self.has_reference_passed:
            self._collect()

    def make_room(self) -> Iterator[Finished]:
        while self.running and len(self.running) >= self.pool.width():
            self._collect()
        yield from self._hand_out()

    def finish(self) -> Iterator[Finished]:
        yield from self._hand_out()
        while self.running:
            self._collect()
            yield from self._hand_out()

    def _start_reference(self) -> None:
        if not self.has_started:
            self.has_started = True
            self._submit(GradingTask(REFERENCE, self.reference.submission))

    def _submit(self, task: GradingTask) -> None:
        self.running[self.pool.executor.submit(worker.grade, self.job, task.submission)] = task

    def _hand_out(self) -> Iterator[Finished]:
        while self.finished:
            self.check_reference()
            yield self.finished.popleft()

    def _collect(self) -> None:
        for future in self._wait():
            task = self.running.pop(future)
            try:
                self._record(task.key, future.result())
            except self.pool.worker_died:
                self._retry(task._replace(deaths=task.deaths + 1))
            except CancelledError:
                raise GraderError(CLUSTER_GONE) from None

    def _retry(self, task: GradingTask) -> None:
        if task.deaths < MAX_DEATHS:
            time.sleep(PAUSE_SECONDS * (task.deaths - 1))
            self._submit(task)
        else:
            self._record(task.key, Fault(f"The worker died on each of {MAX_DEATHS} tries. The "
                                         "machine may be short of memory."))

    def _record(self, key: str, outcome: bytes | Fault) -> None:
        if key != REFERENCE:
            self.finished.append((key, outcome))
        elif isinstance(outcome, Fault):
            raise GraderError(f"Nothing was changed. {outcome.message}")
        else:
            self.reference.require_full_marks(msgspec.json.decode(outcome, type=Graded).report)
            self.has_reference_passed = True

    def _wait(self) -> set[Future[Any]]:
        """Return the next tasks to end. Give up on a cluster that stays without workers."""
        seconds_without = 0
        while not (done := wait(self.running, LOOK_SECONDS, FIRST_COMPLETED).done):
            seconds_without = 0 if self.pool.count_workers() else seconds_without + LOOK_SECONDS
            if seconds_without == LOOK_SECONDS:
                print(f"The cluster has no worker. Waiting up to {NO_WORKER_SECONDS} seconds for "
                      "one.", file=sys.stderr)
            elif seconds_without > NO_WORKER_SECONDS:
                raise GraderError(f"The cluster had no worker for {NO_WORKER_SECONDS} seconds. "
                                  "What was graded is kept. Start a worker, and run the same "
                                  "command to go on.")
        return done
