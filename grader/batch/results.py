"""Gets each student's result: from the store where nothing has changed, else from a worker."""
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.batch.cache_key import digest_of
from grader.batch.dispatch import Dispatcher, Finished
from grader.batch.result import Result, joined
from grader.batch.worker import Fault
from grader.course.rubric import Manual
from grader.gradebook.store import Store
from grader.lms.student import Attempt, Student
from grader.read.attempts import Listing, combined, listing_of, part_history
from grader.read.submission import Submission, read_submission, submission_of
from grader.record import plain

SHOWN_BYTES = 200_000  # Of one file, in the class page.


class Contents(msgspec.Struct):
    digest: str
    files_digest: str  # Also covers helpers that came with no code, which `digest` leaves out.
    listing: Listing
    is_readable: bool


class Plan(NamedTuple):
    result: Result
    submission: Submission | None  # None where the store has the report.


class Results:
    def __init__(self, store: Store, dispatcher: Dispatcher, cache_key: str) -> None:
        self.store, self.dispatcher, self.cache_key = store, dispatcher, cache_key
        self.course, self.part_ids = dispatcher.job.course, dispatcher.job.part_ids
        # By digest: the files to show, and all who handed them in. They are graded once.
        self.waiting: dict[str, tuple[dict[str, str], list[Result]]] = {}
        self.changed: set[Student] = set()

    def of(self, students: list[Student]) -> Iterator[Result]:
        """Yield a result per student, in which each part comes from the attempt that counts."""
        pieces: dict[Student, list[Result]] = defaultdict(list)
        for result in self._of_attempts(students):
            pieces[result.student].append(result)
            if sum(len(piece.attempts) for piece in pieces[result.student]) == len(self.part_ids):
                yield joined(pieces.pop(result.student), self.part_ids, self.store)

    def _of_attempts(self, students: list[Student]) -> Iterator[Result]:
        """Changed work starts first, and the rest goes on beside it."""
        unchanged = []
        for student in students:
            try:
                plans = list(self._plan(student))
            except Exception as error:  # A fault in the reader costs one row, like any other.
                self.changed.add(student)
                yield Result(student, "", Fault.of(error), {},
                             dict.fromkeys(self.part_ids, student.newest))
                continue
            for result, submission in plans:
                if submission is None or self.store.get("report", result.digest):
                    unchanged.append(result)
                elif result.digest in self.waiting:
                    self.waiting[result.digest][1].append(result)
                else:
                    yield from self._saved(self.dispatcher.make_room())
                    self._start(result, submission)
        for result in unchanged:
            yield result._replace(report=self.store.get("report", result.digest))
        yield from self._saved(self.dispatcher.finish())

    def _plan(self, student: Student) -> Iterator[Plan]:
        """Yield what to grade. Parts, and even their files, may have been handed in separately."""
        attempts = student.attempts or [student.newest]
        contents = [self._look_into(attempt)[0] for attempt in attempts[:-1]]
        newest, already_read = self._look_into(attempts[-1])
        contents.append(newest)
        listings, times = [each.listing for each in contents], [each.time for each in attempts]
        last = (len(attempts) - 1,)
        parts_by_places, numbers = defaultdict(list), {}
        for part in self.part_ids:
            history = part_history(part, listings, times, self.course)
            is_held = history.submissions and newest.is_readable
            parts_by_places[tuple(history.uploads) if is_held else last].append(part)
            if is_held and len(attempts) + student.attempts_not_shown > 1:
                numbers[part] = history.submissions + student.attempts_not_shown
        for places, parts in parts_by_places.items():
            digests = [contents[place].files_digest for place in places]
            digest = (digest_of(self.cache_key, digests) if places[1:]
                      else contents[places[0]].digest)
            submission = already_read if places == last else None
            if not submission and not self.store.get("report", digest):
                uploads = [attempts[place].read(self.course) for place in places]
                submission = submission_of(combined(uploads, self.course), self.course)
            yield Plan(Result(student, digest, b"",
                              {part: numbers[part] for part in parts if part in numbers},
                              dict.fromkeys(parts, attempts[places[-1]])), submission)

    def _look_into(self, attempt: Attempt) -> tuple[Contents, Submission | None]:
        """Say what an attempt holds. It is read only if its files were touched."""
        stamp = digest_of(self.cache_key, attempt.stamp(self.course))
        if known := self.store.get("attempt", stamp):
            return msgspec.json.decode(known, type=Contents), None
        upload = attempt.read(self.course)
        submission, listing = submission_of(upload, self.course), listing_of(upload, self.course)
        # As repr and plain, because a name in an upload need not be valid text.
        digest = digest_of(self.cache_key, submission.files, repr(replace(submission, files={})))
        files = digest_of(digest, [(ascii(file.path), file.content) for file in upload.found])
        listing = listing._replace(names=frozenset(map(plain, listing.names)))
        contents = Contents(digest, files, listing, not submission.problem)
        self.store.put("attempt", stamp, msgspec.json.encode(contents))
        return contents, submission

    def _start(self, result: Result, submission: Submission) -> None:
        self.dispatcher.start(result.digest, submission)
        self.waiting[result.digest] = self._shown(submission), [result]

    def _saved(self, finished: Iterable[Finished]) -> Iterator[Result]:
        for digest, report in finished:
            # This import is slow, so it waits until the workers are busy.
            from grader.review.similarity import fingerprints

            files, results = self.waiting.pop(digest)
            self.store.put("files", digest, msgspec.json.encode(files))
            self.store.put("prints", digest, fingerprints(files, self._starter))
            if isinstance(report, bytes):  # A fault is not kept, so the next run tries again.
                self.store.put("report", digest, report)
            for result in results:
                if result.student.attempts:
                    self.changed.add(result.student)
                yield result._replace(report=report)

    def _shown(self, submission: Submission) -> dict[str, str]:
        """Return the files that an instructor reads, with those that need a mark first."""
        rubrics = [self.course.rubrics[part] for part in self.part_ids]
        names = [rule.file for rubric in rubrics for rule in rubric.criteria.values()
                 if isinstance(rule, Manual)]
        names += [name for rubric in rubrics for name in rubric.needed]
        code = b"\n".join(submission.files.get(name, b"") for name in names)
        names += [name for name in submission.files if name.endswith(".py") and any(
            b"%s %s" % (word, name[:-3].encode()) in code for word in (b"import", b"from"))]
        return {name: _excerpt(submission.files[name]) for name in names
                if name in submission.files}

    @cached_property
    def _starter(self) -> set[int]:
        from grader.review.similarity import all_hashes

        starter = self.course.root / "starter"
        return all_hashes(self._shown(read_submission(starter, self.course)))


def _excerpt(content: bytes) -> str:
    rest = len(content) - SHOWN_BYTES
    text = content[:SHOWN_BYTES].decode(errors="replace").replace("\r", "\n")
    return f"{text}\n[and {rest:,} bytes more]" if rest > 0 else text
