"""The HTML: a feedback page per student, and the instructor's page of the whole class."""
import os
import statistics
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from grader.gradebook.book import Gradebook
from grader.gradebook.folder import ESSAYS, INDEX, REPORTS
from grader.gradebook.records import Student
from grader.gradebook.rows import Row, lessons_in
from grader.gradebook.store import digest_of
from grader.gradebook.work import load_files
from grader.read.essays import is_document
from grader.report.json_file import as_json
from grader.review.pairs import Pairs
from grader.review.templating import render, template, text_of

BINS = 10
LESSONS = 8


class ShownFile(NamedTuple):
    name: str
    parts: list[str]  # Those that were graded on this very file.
    text: str
    link: str  # To a document, from the class page.


class Pages:
    def __init__(self, book: Gradebook) -> None:
        self.book, self.folder, self.cache = book, book.folder, book.cache
        self.pairs = Pairs(book)
        self.on_disk = {f"{name}/{file}" for name in (REPORTS, ESSAYS) if self.folder.has(name)
                        for file in os.listdir(self.folder.path / name)}
        self.written = self.cache.load_all("written", tuple[str, list[str]])  # Signature, paths.

    def write_student(self, student: Student, row: Row) -> None:
        """Write a student's files and their panel of the class page, if any would change."""
        signature, paths = self.written.get(student.key, ("", []))
        if signature == row.signature and self.on_disk.issuperset(paths):
            return
        report = None if student.faults else self.book.report_of(student)
        shown = list(self._files(student))
        paths = [file.link for file in shown if file.link]
        if report:  # After a fault of ours, the student keeps the files of an earlier run.
            paths += _report_paths(student)
            self.folder.write(paths[-2], as_json(report))
            self.folder.write(paths[-1], render("feedback", name=student.name, report=report,
                                                status=row.status))
        self.cache.put("panel", student.key,
                       render("panel", student=student, report=report, files=shown))
        self.pairs.prepare(student)
        self.cache.save("written", student.key, (row.signature, paths))
        self.cache.commit()

    def remove_student(self, student: Student) -> None:
        self.folder.remove(*_report_paths(student), *self.written.get(student.key, ("", []))[1])
        self.cache.delete("written", [student.key])

    def write_index(self, notices: list[str]) -> None:
        book, listed = self.book, self.book.listed()
        assignment = book.assignments[-1]
        signature = digest_of([row.signature for _, row in listed], assignment, notices).encode()
        if self.cache.get("index", "") == signature and self.folder.has(INDEX):
            return
        points = sum(rules.blank.max_score for rules in book.parts.values())
        totals = [row.total for student, row in listed
                  if row.total is not None and student.attempts]
        spread = [0] * BINS
        for total in totals:
            spread[min(BINS - 1, int(total * BINS / (points or 1)))] += 1
        pieces = template("index").generate(
            listed=listed, parts=list(book.parts), points=points, totals=totals, spread=spread,
            statuses=[row.status for _, row in listed], assignment=assignment, notices=notices,
            median=statistics.median(totals or [0]), mean=statistics.fmean(totals or [0]),
            lessons=lessons_in((row.only(assignment.part_ids) for _, row in listed), LESSONS),
            matches=self.pairs.among([student for student, _ in listed]),
            panel=lambda student: Markup(self.cache.get("panel", student.key).decode()))
        self.cache.put("index", "", b"")  # If we are killed now, it is written again.
        self.cache.commit()
        self.folder.write(INDEX, (piece.encode(errors="replace") for piece in pieces))
        self.cache.put("index", "", signature)

    def _files(self, student: Student) -> Iterator[ShownFile]:
        """Yield the files that were graded, the newest part's first, and write the documents."""
        parts: dict[tuple[str, str], list[str]] = {}
        for part_id in reversed(self.book.parts):
            if attempt := student.attempt(part_id):
                for file in attempt.work.files.items():
                    parts.setdefault(file, []).insert(0, part_id)
        for (name, digest), part_ids in parts.items():
            content, link = load_files(self.book.term, {name: digest})[name], ""
            if is_document(name):
                link = f"{ESSAYS}/{student.file_name}-{digest[:8]}{PurePosixPath(name).suffix}"
                self.folder.write(link, content)
            yield ShownFile(name, part_ids, text_of(name, content), link)


def _report_paths(student: Student) -> list[str]:
    return [f"{REPORTS}/{student.file_name}.{suffix}" for suffix in ("json", "html")]
