"""What each student gets back through the LMS: files for feedback.zip, and a comment."""
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from textwrap import indent

from msgspec import Struct

from grader.gradebook.decisions.ruling import is_awaited
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.digests import digest_of
from grader.gradebook.records import Assignment, Attempt, Student
from grader.gradebook.work import load_submission
from grader.lms.base import Feedback
from grader.lms.known import BY_NAME
from grader.lms.sheets import points_text
from grader.record import Part, Report
from grader.report.text import account_of_cause, points_of, standing
from grader.review.templating import causes_of, render

CAUSES_TOLD = 10  # Of each part.


class Returned(Struct):
    text: str
    files: dict[str, bytes] = {}
    gist: str = ""  # Changes with what the files say, and not with their looks.


class Returns:
    def __init__(self, gradebook: Gradebook, assignment: Assignment) -> None:
        self.gradebook, self.part_ids = gradebook, assignment.part_ids
        self.lms, self.sheet = BY_NAME[assignment.lms], assignment.sheet
        self.sharers: dict[tuple[str, ...], list[Student]] = defaultdict(list)
        for student, _ in gradebook.listed():
            if (attempt := self._attempt(student)) and self.lms.files_groups_under_a_member:
                self.sharers[tuple(attempt.item_names)].append(student)
        self.strangers = sum(bool(self._attempt(student)) and student.key not in self.sheet.rows
                             for student, _ in gradebook.listed()) if self.sheet else 0
        self.why_no_files = self.lms.why_no_feedback_files(self.sheet.header if self.sheet else [],
                                                           bool(self.strangers))

    def of(self, student: Student) -> Returned:
        attempt = self._attempt(student)
        sharers = self.sharers.get(tuple(attempt.item_names) if attempt else ()) or [student]
        # With a roster, an id that it does not bear out could lead to someone else.
        gets_files = (self.lms.how_to_send_feedback and not self.why_no_files
                      and (not self.sheet or student.key in self.sheet.rows))
        digest = digest_of(self.lms.name, self.part_ids, bool(gets_files),
                           [self.gradebook.rows[each.key].digest
                            for each in (student, *sharers)])

        def make() -> Returned:
            report = self.gradebook.report_of(student, self.part_ids)
            if attempt and gets_files and not student.faults:
                return Returned(as_text(report), *self._files(student, attempt, sharers, report))
            return Returned(as_text(report))

        return self.gradebook.cache.recall("returned", student.key, Returned, make, digest)

    def _attempt(self, student: Student) -> Attempt | None:
        attempts = list(filter(None, map(student.attempt, self.part_ids)))
        return max(attempts, default=None, key=lambda attempt: (
            attempt.work.is_handed_in, attempt.time.timestamp() if attempt.time else 0))

    def _files(self, student: Student, attempt: Attempt, sharers: list[Student],
               report: Report) -> tuple[dict[str, bytes], str]:
        name, status = student.name, self.gradebook.rows[student.key].only(self.part_ids).status
        if len(sharers) > 1:  # They all get one file, so it has nothing that is one member's.
            name = "your group"
            if any(self.gradebook.report_of(each, self.part_ids) != report for each in sharers):
                report, status = self.gradebook.report_of(student, self.part_ids, False), "graded"
                report.notes.append("What staff decided for each member is not shown here.")
        text = as_text(report)
        return self.lms.feedback_files(Feedback(
            student.name, student.numbers.get(self.part_ids[0], ""), attempt.item_names,
            render("feedback", name=name, report=report, status=status), text,
            partial(self._source, attempt))), digest_of(text)

    def _source(self, attempt: Attempt, name: str) -> bytes:
        submission = load_submission(self.gradebook.term, attempt.submission)
        return next((submission.files.get(expected, b"") for expected, path
                     in submission.origins.items() if PurePosixPath(path).name == name), b"")


def as_text(report: Report) -> str:
    lines = ["Excused" if all(part.excused for part in report.parts) else
             f"Score: {points_text(report.score)}/{points_text(report.max_score)}",
             *filter(None, [report.problem]), *report.notes]
    for part in report.parts:
        lines += ["", *_decisions(part)]
    for part in report.parts:
        lines += _failures(part) if part.handed_in and not part.excused else []
    return "\n".join(lines)


def _decisions(part: Part) -> Iterator[str]:
    title = f"Part {part.id}, {part.title}"
    if part.excused:
        yield f"{title}: excused. {part.excused}"
        return
    if part.override or not part.handed_in and part.adjustments:
        yield f"{title}: {points_text(part.score)}/{points_text(part.max_score)}"
    else:
        yield f"{title}: {standing(part)}"
    if part.override:
        yield f"  Set to {points_text(part.override.points)} by staff: {part.override.reason}"
    for criterion in part.criteria if part.handed_in else []:
        if criterion.waived:
            yield f"  {criterion.title}: waived. {criterion.waived}"
        elif is_awaited(criterion):
            yield f"  {criterion.title}: awaiting review"
        elif criterion.manual:
            comments = " ".join(check.message for check in criterion.checks)
            yield f"  {criterion.title}: {points_of(criterion)}. {comments}"
        elif not criterion.gate:
            yield f"  {criterion.title}: {points_of(criterion)}"
    if part.penalty:
        yield f"  -{points_text(part.penalty)}: this is submission {part.submission_number}"
    if part.late_penalty:
        yield f"  -{points_text(part.late_penalty)}: handed in late"
    for each in part.adjustments:
        points = f"{each.points:+g}: " if each.points else ""
        if each.place:
            yield f"  {each.place}: {each.code}"
        yield indent(points + each.reason, "    " if each.place else "  ")


def _failures(part: Part) -> Iterator[str]:
    causes = causes_of(part)
    for place, cause in enumerate(causes[:CAUSES_TOLD]):
        yield f"\n{'Then' if place else 'Fix this first'} (part {part.id}): {cause.first.name}"
        yield indent(account_of_cause(cause), "  ")
    if causes[CAUSES_TOLD:]:
        yield f"\nAnd {len(causes) - CAUSES_TOLD} more."
