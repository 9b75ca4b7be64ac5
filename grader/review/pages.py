"""Writes the HTML: a feedback page per student, and the staff's page of the whole class."""
import os

from markupsafe import Markup

from grader.gradebook.gradebook import Gradebook
from grader.gradebook.digests import digest_of
from grader.gradebook.folder import ESSAYS, INDEX, REPORTS
from grader.gradebook.records import Student
from grader.gradebook.rows import Row
from grader.gradebook.work import load_file
from grader.report.json_file import as_json
from grader.review.overview import class_page
from grader.review.pairs import prepare_pairs
from grader.review.panel import document_path, panel_of
from grader.review.pauses import GiveWay, in_steps, never
from grader.review.templating import render


class Pages:
    def __init__(self, gradebook: Gradebook, give_way: GiveWay = never) -> None:
        self.gradebook, self.give_way = gradebook, give_way
        self.folder, self.cache = gradebook.folder, gradebook.cache
        self.on_disk = {f"{name}/{file}" for name in (REPORTS, ESSAYS) if self.folder.has(name)
                        for file in os.listdir(self.folder.path / name)}
        self.written = self.cache.load_all("written", tuple[str, list[str]])  # Digest, paths.

    def write_student(self, student: Student, row: Row) -> None:
        """Write a student's files and their panel of the class page, if any would change."""
        self.give_way()
        digest, paths = self.written.get(student.key, ("", []))
        if digest == row.digest and self.on_disk.issuperset(paths):
            return
        paths = self._write_documents(student)
        if not student.faults:  # After a fault of ours, the files of an earlier run stay.
            report = self.gradebook.report_of(student)
            paths += _report_paths(student)
            self.folder.write(paths[-2], as_json(report))
            self.folder.write(paths[-1], render("feedback", name=student.name, report=report,
                                                status=row.status))
        self.cache.put("panel", student.key, panel_of(self.gradebook, student, can_mark=False))
        prepare_pairs(self.gradebook, student)
        self.cache.save("written", student.key, (row.digest, paths))
        self.cache.commit()

    def remove_student(self, student: Student) -> None:
        self.folder.remove(*_report_paths(student), *self.written.get(student.key, ("", []))[1])
        self.cache.delete("written", [student.key])

    def write_index(self, notices: list[str]) -> None:
        gradebook = self.gradebook
        digest = digest_of([row.digest for _, row in gradebook.listed()],
                           gradebook.assignments[-1], notices).encode()
        if self.cache.get("index", "") == digest and self.folder.has(INDEX):
            return
        self.give_way()
        self.cache.put("index", "", b"")  # If we are killed now, it is written again.
        self.cache.commit()
        page = class_page(gradebook, notices, self._panel)
        self.folder.write(INDEX, in_steps(page, self.give_way))
        self.cache.put("index", "", digest)

    def _panel(self, student: Student) -> Markup:
        return Markup(self.cache.get("panel", student.key).decode())

    def _write_documents(self, student: Student) -> list[str]:
        paths = []
        for work in (student.work(part_id) for part_id in self.gradebook.parts):
            for name, digest in work.files.items():
                if path := document_path(student, work, name):
                    self.folder.write(path, load_file(self.gradebook.term, digest))
                    paths.append(path)
        return paths


def _report_paths(student: Student) -> list[str]:
    return [f"{REPORTS}/{student.file_name}.{suffix}" for suffix in ("json", "html")]
