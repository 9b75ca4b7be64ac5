"""Grades a class: find the students, get their results, apply the policies, write it all out."""
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import msgspec

from grader.batch.cache_key import cache_key_of, course_files, digest_of, engine_digest
from grader.batch.dispatch import Dispatcher
from grader.batch.pools import dask_pool, local_pool
from grader.batch.result import Result
from grader.batch.results import Results
from grader.batch.worker import Fault, Job
from grader.course import Course
from grader.course.verify.reference import Solution
from grader.errors import UsageError
from grader.gradebook.adjustments import apply_adjustments, read_adjustments
from grader.gradebook.late import apply_late_penalty, days_late
from grader.gradebook.output import ADJUSTMENTS, GRADEBOOK, UPLOAD, Output
from grader.gradebook.rows import Misses, Row, gradebook_rows, row_of
from grader.gradebook.store import Store, open_store
from grader.lms.download import open_download
from grader.lms.layouts import Class, find_class
from grader.lms.matching import Joined, join
from grader.lms.roster import read_roster
from grader.lms.sheets import as_csv, points_text
from grader.lms.student import Directory
from grader.lms.upload import choose_column, is_excused, upload_file
from grader.record import Report, plain
from grader.score.points import compute_totals

LESSONS = 8
Progress = Callable[[Iterator[Result], int], Iterable[Result]]


class Request(NamedTuple):
    """The command line."""

    path: Path
    out: Path
    part_ids: list[str]
    roster: Path | None
    column: str | None
    adjust: Path | None
    jobs: int | None
    scheduler: str | None
    trust: bool


class Summary(NamedTuple):
    layout: str
    rows: list[Row]
    graded: int  # Now, and not in an earlier run.
    notices: list[str]
    strays: list[str]


def grade_class(course: Course, request: Request, progress: Progress) -> Summary:
    output = Output(request.out)
    with ExitStack() as stack:
        download = stack.enter_context(open_download(request.path))
        found = find_class(download, course, str(request.out.resolve()))
        run = ClassRun(course, request, found, output)
        output.check([request.path, request.roster, request.adjust])
        return run.grade(stack.enter_context(open_store(output.store)), progress)


class ClassRun:
    def __init__(self, course: Course, request: Request, found: Class, output: Output) -> None:
        """Read and check all that the instructor gave, before anything is graded or written."""
        self.course, self.request, self.found, self.output = course, request, found, output
        self.points = sum(course.rubrics[part].points for part in request.part_ids)
        if request.column and not request.roster:
            raise UsageError("--column names a column of the roster, so it needs --roster.")
        self.roster = request.roster and read_roster(request.roster)
        self.people, self.notices = join(found, self.roster) if self.roster else Joined({}, [])
        new_name = " ".join([course.policy.name, *request.part_ids])
        self.column = self.roster and choose_column(self.roster, request.column, new_name,
                                                    self.points)
        found.students.sort(key=lambda student: (normalize("NFKD", student.name).casefold(),
                                                 student.id))
        directory = Directory(found.students)
        adjust = request.adjust or self._kept_adjustments()
        self.by_hand = read_adjustments(adjust, directory, course) if adjust else {}
        self.days_late = days_late(found.students, directory, course.policy.late)
        if course.policy.late.due and not any(student.newest.time for student in found.students):
            self.notices.append("This download shows no times. Work that the LMS marks as late "
                                "counts as one day late, and no other work is penalised.")

    def _kept_adjustments(self) -> Path | None:
        """Adjustments that were given once hold for later runs, so a regrade cannot drop them."""
        kept = self.output.folder / ADJUSTMENTS
        if not kept.exists():
            return None
        self.notices.append(f"Used {kept}, from an earlier run. Delete it to do without.")
        return kept

    def grade(self, store: Store, progress: Progress) -> Summary:
        students, misses, by_student, pages = self.found.students, Misses(self.course), {}, None
        dispatcher, cache_key = self._dispatcher()
        with dispatcher:
            results = Results(store, dispatcher, cache_key)
            coming = results.of(students)
            first = list(islice(coming, 1))  # The workers have now begun, if there is any work.
            self._start_writing(store, dispatcher, cache_key)
            for result in progress(chain(first, coming), len(students)):
                # This import is slow, so it waits until the workers are busy.
                from grader.review.pages import Pages

                pages = pages or Pages(self.output, store, students)
                by_student[result.student], report = self._with_totals(result)
                pages.write_student(by_student[result.student], report)
                if report:
                    misses.add(report)
        rows = [by_student[student] for student in students]
        self.output.write(GRADEBOOK, as_csv(gradebook_rows(rows, self.course,
                                                           self.request.part_ids)))
        self._write_upload(rows)
        summary = Summary(self.found.layout, rows, len(results.changed), self.notices,
                          [plain(name) for name in self.found.strays])
        if pages:
            pages.write_index(rows, self.points, summary=summary, lessons=misses.worst(LESSONS),
                              title=plain(self.request.path.resolve().name),
                              parts=self.request.part_ids)
            pages.remove_others()
        if not any(row.status == "grader fault" for row in rows):  # Keep their earlier results.
            store.forget_unused("attempt")
            store.forget_unused("report", "files", "prints")
        return summary

    def _start_writing(self, store: Store, dispatcher: Dispatcher, cache_key: str) -> None:
        """Check the reference, unless it passed as it is and there is nothing to grade."""
        digest = digest_of(cache_key, dispatcher.reference.submission.files)
        if dispatcher.has_started or not store.get("reference", digest):
            dispatcher.check_reference()
        self.output.make()
        store.start_saving()
        store.put("reference", digest, b"passed")
        store.forget_unused("reference")
        self.output.remove_drafts()
        if self.request.adjust:
            self.output.write(ADJUSTMENTS, self.request.adjust.read_bytes())

    def _dispatcher(self) -> tuple[Dispatcher, str]:
        request, engine = self.request, engine_digest()
        files = course_files(self.course, request.part_ids)
        private = [path.resolve() for path in (request.path, request.out, request.roster,
                                               request.adjust) if path]
        job = Job(os.urandom(8).hex(), self.course, request.part_ids, request.trust, private,
                  engine, files if request.scheduler else None)
        open_pool = (partial(dask_pool, request.scheduler, request.jobs, job.name)
                     if request.scheduler else partial(local_pool, request.jobs))
        dispatcher = Dispatcher(job, open_pool, Solution(self.course, request.part_ids))
        return dispatcher, cache_key_of(self.course, request.part_ids, files, engine)

    def _with_totals(self, result: Result) -> tuple[Row, Report | None]:
        student = result.student
        days = {part: self.days_late.get((student, attempt), 0)
                for part, attempt in result.attempts.items()}
        if isinstance(result.report, Fault):
            notes = [result.report.message, *student.notes]
            return Row(student, result.digest, "grader fault", None, {}, notes), None
        report = msgspec.json.decode(result.report, type=Report)
        apply_adjustments(report, self.by_hand.get(student, []))
        apply_late_penalty(report, days, self.course.policy.late)
        compute_totals(report, self.course.policy, submission_numbers=result.submission_numbers)
        return row_of(student, result.digest, report, max(days.values())), report

    def _write_upload(self, rows: list[Row]) -> None:
        if not self.roster or not self.column:
            if (self.output.folder / UPLOAD).exists():
                self.notices.append(f"Removed the old {UPLOAD}. Give the roster for a new one.")
            self.output.remove(UPLOAD)
            return
        shares = [(self.people[row.student], (row.total or 0) / (self.points or 1))
                  for row in rows if row.student in self.people and row.is_final
                  and not is_excused(self.people[row.student], self.column)]
        self.output.write(UPLOAD, upload_file(self.roster, self.column, shares))
        self.notices.append(
            f"{UPLOAD} has {len(shares)} of {len(rows)} students, out of "
            f"{points_text(self.column.points)}, in the column {self.column.header!r}."
            + " That is a new column: --column, or COLUMN= with make, picks another."
            * (self.column.place is None))
        if strangers := sum(row.student not in self.people for row in rows):
            self.notices.append(f"Submissions that match no single row of the roster, and so are "
                                f"not in {UPLOAD}: {strangers}. The gradebook's notes say whose.")
