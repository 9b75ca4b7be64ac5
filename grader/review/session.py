"""A review's hold on the results folder. In each pause it writes the files, and then lets go.

Requests take turns, so two tabs never act at once. `slm class` can run in a pause, and the next
request then reads the gradebook again.
"""
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock

from grader.errors import UsageError, describe
from grader.gradebook.decisions.base import Decision
from grader.gradebook.digests import engine_digest
from grader.gradebook.folder import TERM, Folder
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.opening import load_gradebook, open_stores
from grader.gradebook.records import Student
from grader.gradebook.store import BusyError
from grader.review.exports import Exports, not_uploaded
from grader.review.pages import Pages

PAUSE_SECONDS = 0.5


class _RequestWaitsError(Exception):
    """Writing the files stops, and starts again in the next pause."""


class Session:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.notices = folder, list[str]()
        self._lock, self._stores = Lock(), ExitStack()
        self._gradebook: Gradebook | None = None
        self._is_open = self._is_written = False
        self._last_request = 0.0
        if not folder.has(TERM):
            raise UsageError(
                f"{folder.path} has no {TERM}. First run: slm class --out {folder.path}"
                if folder.is_ours() else
                f"{folder.path} has no grades. First run: slm class DOWNLOAD --out {folder.path}")
        with self.turn():
            pass

    @contextmanager
    def turn(self) -> Iterator[Gradebook]:
        self._last_request = time.monotonic()
        with self._lock:
            try:
                yield self._open()
            finally:
                self._last_request = time.monotonic()

    def save(self, decisions: list[Decision]) -> None:
        """Call this in a turn. When it returns, they are on the disk and in the totals."""
        gradebook = self._open()
        self._is_written = False
        with self._forgetting_on_failure():
            before = gradebook.ledger
            gradebook.add(decisions)
            for key, student in gradebook.students.items():
                if gradebook.ledger.of(key) != before.of(key):
                    _update(gradebook, student)

    def write_in_pauses(self) -> None:
        """Never returns."""
        while True:
            time.sleep(PAUSE_SECONDS / 5)
            with self._lock:
                if self._is_open and time.monotonic() - self._last_request > PAUSE_SECONDS:
                    try:
                        self._write(gives_way=True)
                    except _RequestWaitsError:
                        continue
                    except (UsageError, OSError) as error:
                        problem = str(error) if isinstance(error, UsageError) else describe(error)
                        self.notices = [f"Your decisions are saved, but not the files. {problem}"]
                        print(*self.notices, file=sys.stderr)
                    self._let_go()

    def write_now(self) -> None:
        with self.turn():
            self._write(gives_way=False)

    def close(self) -> None:
        if not self._is_written:
            with suppress(BusyError):  # That run writes the files.
                self.write_now()
        self._lock.acquire()  # No request may come after this.
        self._let_go()

    def _open(self) -> Gradebook:
        if self._gradebook and self._is_open:
            return self._gradebook
        term, cache = self._stores.enter_context(open_stores(self.folder))
        self._is_open = True
        with self._forgetting_on_failure():
            if (self._gradebook and self._gradebook.revision == term.load("term", "revision", str)
                    and not self._gradebook.log.has_changed()):
                self._gradebook.term, self._gradebook.cache = term, cache
                term.start_saving()
                cache.start_saving()
                return self._gradebook
            gradebook = load_gradebook(self.folder, term, cache, engine_digest())
            if not gradebook.assignments:
                raise UsageError(f"{self.folder.path} has no grades yet. Run `slm class` again.")
            gradebook.start_saving()
            for student in gradebook.students.values():  # A kill may come right after a save.
                _update(gradebook, student)
            self._gradebook, self._is_written = gradebook, False
            for notice in gradebook.notices:
                print(notice, file=sys.stderr)
            return gradebook

    def _write(self, gives_way: bool) -> None:
        if self._is_written:
            return
        gradebook, last_request = self._open(), self._last_request

        def give_way() -> None:
            if gives_way and self._last_request != last_request:
                raise _RequestWaitsError

        pages = Pages(gradebook, give_way)
        for student in gradebook.students.values():
            if row := gradebook.rows.get(student.key):
                pages.write_student(student, row)
            elif gradebook.removal_of(student):
                pages.remove_student(student)
        exports = Exports(gradebook, give_way)
        exports.write()
        self.notices = [*exports.copies, *exports.notices, *not_uploaded(gradebook)]
        pages.write_index(exports.notices)
        self._is_written = True

    def _let_go(self) -> None:
        with suppress(UsageError, OSError):  # Only what can be worked out again is left to save.
            if self._gradebook and self._is_open:
                self._gradebook.cache.commit()
        self._stores.close()
        self._is_open = False

    @contextmanager
    def _forgetting_on_failure(self) -> Iterator[None]:
        """What could not be saved must not count, so the next request starts from the disk."""
        try:
            yield
        except BaseException:
            self._gradebook = None
            self._let_go()
            raise


def _update(gradebook: Gradebook, student: Student) -> None:
    """Work that came while its student was removed has no result, and must not count as 0."""
    for part_id in gradebook.parts:
        if (attempt := student.attempt(part_id)) and attempt.submission and not attempt.result:
            student.faults.setdefault(part_id, f"Not graded yet. Run: slm class --out "
                                               f"{gradebook.folder.path} --part {part_id}")
    gradebook.update(student)
