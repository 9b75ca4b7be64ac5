"""What runs in a worker, on this machine or another: one warm Grader, a submission at a time."""
import atexit
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec.structs import replace

from grader.course import HOME_CHECKS, PACKAGE, Course
from grader.errors import UsageError, describe
from grader.files import write_tree
from grader.gradebook.digests import engine_digest
from grader.read.submission import Submission
from grader.record import Report, Revealed, plain

if TYPE_CHECKING:
    from grader.grading.grader import Grader

TRIES = 2


class Job(NamedTuple):
    name: str  # Of this run.
    course: Course
    part_ids: list[str]
    trust: bool
    private: list[Path]
    engine: str
    files: dict[str, bytes] | None  # The course's own, for a worker that has not got our disk.


class Graded(NamedTuple):
    report: Report
    revealed: Revealed


class Fault(NamedTuple):
    """The grader failed on one submission, which therefore has no score."""

    message: str

    @staticmethod
    def of(error: Exception) -> "Fault":
        return Fault(plain(describe(error), 1500))


_turn = threading.Lock()  # A Dask worker may have several threads.
_resources = ExitStack()
_graders: dict[str, "Grader"] = {}


def grade(job: Job, submission: Submission) -> bytes | Fault:
    """Return `Graded` as JSON. Wrong use keeps all work from being graded, so it is raised."""
    with _turn:
        for _ in range(TRIES):
            try:
                grader = _graders.get(job.name) or _start(job)
                revealed: Revealed = {}
                report = grader.grade(submission, revealed=revealed)
                return msgspec.json.encode(Graded(report, revealed))
            except UsageError:
                raise
            except Exception as error:
                fault = Fault.of(error)
                _stop()  # Whatever state it is in, the next try does not inherit it.
        return fault


def finish(name: str) -> None:
    """Let a worker that outlives the job drop the job's sandbox and its hidden checks."""
    with _turn:
        if name in _graders:
            _stop()


def stop_if_idle() -> None:
    """Get ready to exit. In the middle of a submission, the fork servers tidy up after us."""
    if _turn.acquire(blocking=False):
        _stop()


def _start(job: Job) -> "Grader":
    from grader.grading.grader import Grader  # The main process never pays for the engine.

    _stop()
    course, private = job.course, job.private
    if job.files is not None:
        if engine_digest() != job.engine:
            raise UsageError(f"A worker has another version of the grader, in {PACKAGE}. "
                             "Install this one on every worker, and start them again.")
        from distributed import get_worker

        # In Dask's own scratch folder, which it clears away even after a worker is killed.
        folder = tempfile.TemporaryDirectory(dir=get_worker().local_directory)
        root = Path(_resources.enter_context(folder))
        write_tree(root, job.files)
        course = replace(course, root=root, official=root / "official", labs=[], lab="")
        private = [path for path in (*private, HOME_CHECKS, PACKAGE.parent / "solution")
                   if path.exists()]
    _resources.callback(_forget_modules, course.official)
    _graders[job.name] = _resources.enter_context(
        Grader(course, job.part_ids, trust=job.trust, private=private))
    return _graders[job.name]


@atexit.register
def _stop() -> None:
    _graders.clear()
    with suppress(Exception):  # A fork server that has died cannot be closed in good order.
        _resources.close()


def _forget_modules(root: Path) -> None:
    """Make pytest import the checks anew. It would reuse even a file that failed half-way."""
    for name, module in list(sys.modules.items()):
        found = vars(module) if isinstance(module, ModuleType) else {}
        if str(root) in f"{found.get('__file__')} {found.get('__path__')}":
            del sys.modules[name]
