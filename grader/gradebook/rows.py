"""A row per student, and what the rows say together."""
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from grader.course import Course
from grader.course.rubric import GATES, Official, SelfTests
from grader.lms.sheets import Cell
from grader.lms.student import Student
from grader.record import Criterion, Part, Report

Status = Literal["graded", "awaiting review", "unreadable", "empty", "no submission",
                 "grader fault"]
PART_COLUMNS = ("penalty", "late", "adjustment", "total")


class Row(NamedTuple):
    student: Student
    digest: str
    status: Status
    total: float | None
    cells: dict[str, Cell]  # By column.
    notes: list[str]

    @property
    def is_final(self) -> bool:
        """Say whether the total may go to the LMS. What to give for no work is not ours to say."""
        if self.status == "no submission":
            return any(self.cells[name] for name in self.cells if name.endswith(".adjustment"))
        return self.status not in ("awaiting review", "grader fault")


def row_of(student: Student, digest: str, report: Report, days_late: int) -> Row:
    cells: dict[str, Cell] = {}
    notes = [report.problem] if report.problem else []
    status = _status(student, report)
    for part in report.parts:
        cells |= {f"{part.id}.{criterion.id}": _cell(criterion) for criterion in part.criteria
                  if part.handed_in}
        by_hand = sum(adjustment.points for adjustment in part.adjustments)
        for name, points in zip(PART_COLUMNS,
                                (part.penalty, part.late_penalty, by_hand, part.score)):
            cells[f"{part.id}.{name}"] = points
        if status in ("graded", "awaiting review"):
            notes += _notes_on(part)
    if days_late and student.newest.time:
        notes.append(f"{days_late} day{'s' * (days_late > 1)} late")
    elif student.newest.marked_late:
        notes.append("marked late by the LMS")
    return Row(student, digest, status, report.score, cells, notes + student.notes)


def is_awaited(criterion: Criterion) -> bool:
    return criterion.manual and any(check.status == "pending" for check in criterion.checks)


def _status(student: Student, report: Report) -> Status:
    handed_in = [part for part in report.parts if part.handed_in]
    if not student.attempts:
        return "no submission"
    if report.problem:
        return "unreadable"
    if any(is_awaited(criterion) for part in handed_in for criterion in part.criteria):
        return "awaiting review"
    return "graded" if handed_in else "empty"


def _cell(criterion: Criterion) -> Cell:
    if criterion.gate:
        return "pass" if criterion.passed else "fail"
    return None if is_awaited(criterion) else criterion.score


def _notes_on(part: Part) -> list[str]:
    if not part.handed_in:
        return [f"part {part.id} not handed in"]
    failed = [criterion.id for criterion in part.criteria
              if criterion.gate and any(check.status == "failed" for check in criterion.checks)]
    return [f"part {part.id} failed {' and '.join(failed)}"] if failed else []


def gradebook_rows(rows: list[Row], course: Course, part_ids: list[str]) -> Iterator[list[Cell]]:
    columns = [f"{part}.{name}" for part in part_ids
               for name in (*GATES, *course.rubrics[part].criteria, *PART_COLUMNS)]
    yield ["student", "id", *columns, "total", "status", "notes"]
    for row in rows:
        yield [row.student.name, row.student.id, *map(row.cells.get, columns), row.total,
               row.status, "; ".join(row.notes)]


class Lesson(NamedTuple):
    part: str
    name: str
    students: int
    share: float  # Of those who handed the part in.


class Misses:
    """Counts who failed each check, to show what is worth teaching again."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.failed: Counter[tuple[str, str]] = Counter()
        self.handed_in: Counter[str] = Counter()

    def add(self, report: Report) -> None:
        for part in (part for part in report.parts if part.handed_in and not report.problem):
            self.handed_in[part.id] += 1
            rules = self.course.rubrics[part.id].criteria
            # Only the official checks have the same names for everyone.
            self.failed.update({
                (part.id, check.name if isinstance(rules.get(criterion.id), Official)
                 else criterion.title)
                for criterion in part.criteria if not criterion.passed and not criterion.manual
                and not isinstance(rules.get(criterion.id), SelfTests)
                for check in criterion.checks if check.status in ("failed", "not_written")})

    def worst(self, count: int) -> list[Lesson]:
        ranked = sorted(self.failed.items(), key=lambda item: (-item[1], item[0]))
        return [Lesson(part, name, students, students / self.handed_in[part])
                for (part, name), students in ranked[:count]]
