"""Worker processes on this machine, each with pipes of its own.

In a ProcessPoolExecutor one death fails every task, and a death in the middle of an answer leaves
the pool waiting for ever. Here it fails one task, and the next task starts a new process.
"""
import gc
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import LifoQueue, SimpleQueue
from typing import IO, Any

from grader.errors import GraderError, UsageError, describe
from grader.system import leftovers

EXIT_SECONDS = 3  # For a worker and its sandboxes to end by themselves.
PROGRAM = f"import sys; sys.path[:] = sys.argv[4:]; from {__name__} import serve; serve()"
Task = Callable[[], Any]


class WorkerDiedError(GraderError):
    """A worker ended before it had answered."""


class LocalWorkers(Executor):
    def __init__(self, count: int) -> None:
        cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        # A worker and its sandboxes are quicker on a core of their own.
        self._workers = [Worker(cores[number] if len(cores) == count else None)
                         for number in range(count)]
        self._idle: LifoQueue[Worker] = LifoQueue()  # The last one to finish is warm.
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(count)

    def submit(self, function: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        return self._threads.submit(self._run, partial(function, *args, **options))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """End every worker now, even in the middle of a task."""
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.clear_away()

    def _run(self, task: Task) -> Any:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)


class Worker:
    """One place in the pool. Its process starts with the first task, and again after a death."""

    def __init__(self, core: int | None) -> None:
        self._core = core
        self._prefix = f"{leftovers.prefix}{os.urandom(2).hex()}-"
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._is_dismissed = False

    def run(self, task: Task) -> Any:
        with self._lock:
            if self._is_dismissed:
                raise WorkerDiedError("The pool is closed.")
            process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            with self._lock:
                _send(task, process.stdin)
            answer = pickle.load(process.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            self.clear_away()
            raise WorkerDiedError(f"A worker died, with exit code {process.returncode}.") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def dismiss(self) -> None:
        """Close the pipe of tasks, at which the process exits, as it does if we are killed."""
        self._is_dismissed = True
        with self._lock, suppress(OSError):
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def clear_away(self) -> None:
        """Wait for the process and all that it started, and remove the folders that they left."""
        with self._lock:
            process, self._process = self._process, None
        if process:
            self._relay.join(EXIT_SECONDS)  # They share its stderr, which closes with the last.
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    pipe.close()
            leftovers.remove_folders(self._prefix)

    def _start(self) -> subprocess.Popen[bytes]:
        # A fork would hold other students' work. -I keeps the current folder, which may be a
        # student's, off the path. In a session of its own, a worker gets no Ctrl-C.
        core = "" if self._core is None else str(self._core)
        process = subprocess.Popen(
            [sys.executable, "-I", "-X", f"utf8={sys.flags.utf8_mode}", "-c", PROGRAM,
             self._prefix, core, leftovers.scratch_disk(), *sys.path],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0))
        self._relay = threading.Thread(target=self._pass_on, args=[process.stderr], daemon=True)
        self._relay.start()
        return process

    def _pass_on(self, errors: IO[bytes]) -> None:
        with errors:
            for line in errors:
                if not self._is_dismissed:
                    sys.stderr.write(line.decode(errors="replace"))


def serve() -> None:
    """Be a worker: answer each task on stdin with its result, or with its error."""
    from grader.batch.worker import stop_if_idle

    # tempfile tries a folder by writing a file, which a worker that is stopped would leave behind.
    leftovers.prefix, core, tempfile.tempdir = sys.argv[1:4]
    gc.set_threshold(50_000, 2, 1)  # As in the main process.
    with suppress(AttributeError, OSError):  # Only Linux has these.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # Longer turns are quicker.
        if core:
            os.sched_setaffinity(0, [int(core)])
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a check prints must not get among the answers.
    tasks: SimpleQueue[Task] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(requests))
        except (EOFError, pickle.UnpicklingError):
            stop_if_idle()
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            _send(_outcome(tasks.get()), answers)
    os._exit(1)


def _outcome(task: Task) -> Any:
    try:
        return task()
    except UsageError as error:
        return error
    except BaseException as error:  # Only its text is sure to survive pickling.
        return GraderError(describe(error))


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
