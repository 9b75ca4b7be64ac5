"""Grades a folder again each time that a file in it is saved."""
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from grader.course import Course
from grader.grading.grader import Progress
from grader.read.entries import is_clutter
from grader.read.gather import is_kept
from grader.read.reader import read_submission
from grader.read.submission import Submission
from grader.record import Report
from grader.report.github import commands_off
from grader.report.watch_screen import WatchScreen

QUIET_MS = 8  # A save is over when nothing has changed for this long.
LOOK_ANYWAY_MS = 1000  # A shared or a replaced folder sends no events.
RETURN_SECONDS = 0.15  # Some editors move a file away before they write the new one.


class OutdatedError(Exception):
    """The work has changed since its grading began."""


def keep_grading(path: Path, course: Course, grade: Callable[[Submission, Progress], Report],
                 write_files: Callable[[Report], None]) -> None:
    """Go on until Ctrl-C."""
    path = path.absolute()  # Checks run in the sandbox's folder.
    screen = WatchScreen(path)
    with suppress(KeyboardInterrupt), commands_off(sys.stdout):
        for submission in _versions(path, course):
            with suppress(OutdatedError):
                with screen.grading() as show:
                    report = grade(submission, _while_current(submission, path, course, show))
                screen.show(report)
                write_files(report)


def _while_current(submission: Submission, path: Path, course: Course, show: Progress) -> Progress:
    """End a slow grading between two checks, once the endless loop behind it has been fixed."""
    looked = time.monotonic()

    def progress(done: int, total: int) -> None:
        nonlocal looked
        show(done, total)
        if time.monotonic() - looked > LOOK_ANYWAY_MS / 1000:
            if _read(path, course, submission) != submission:
                raise OutdatedError
            looked = time.monotonic()
    return progress


def _versions(path: Path, course: Course) -> Iterator[Submission]:
    yield (last := read_submission(path, course))
    data = [course.root / name for name in course.policy.data if (course.root / name).exists()]
    for saved in watchfiles.watch(path, *data, watch_filter=lambda _, name: _is_work(name, course),
                                  step=QUIET_MS, rust_timeout=LOOK_ANYWAY_MS,
                                  yield_on_timeout=True, ignore_permission_denied=True):
        current = _read(path, course, last)
        if saved or current != last:
            yield (last := current)


def _read(path: Path, course: Course, last: Submission) -> Submission:
    current = read_submission(path, course) if path.exists() else None
    if current and last.files.keys() <= current.files.keys():
        return current
    time.sleep(RETURN_SECONDS)
    return read_submission(path, course)


def _is_work(path: str, course: Course) -> bool:
    """Pass over swap files, backups and caches."""
    return is_kept(path, course.policy.uploads) and not is_clutter(Path(path).name)
