"""Points given or taken by hand, and the marks for criteria that only a person can judge."""
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from grader.course import Course
from grader.course.rubric import Manual
from grader.errors import UsageError
from grader.lms.sheets import number_in, points_text, read_sheet
from grader.lms.student import Directory, Student
from grader.record import Adjustment, Report, plain

COLUMNS = ("student", "part", "points", "reason")


class ByHand(NamedTuple):
    part: str
    criterion: str  # The manual criterion that this marks, if any.
    adjustment: Adjustment


def read_adjustments(path: Path, directory: Directory,
                     course: Course) -> dict[Student, list[ByHand]]:
    sheet = read_sheet(path, lambda labels: labels >= set(COLUMNS),
                       f"the columns {', '.join(COLUMNS)}")
    places = [sheet.column(label) or 0 for label in COLUMNS]
    given: dict[Student, list[ByHand]] = defaultdict(list)
    for line, cells in sheet.rows:
        where = f"{path}, line {line}"
        who, target, amount, reason = (cells[place] for place in places)
        if any(cells[len(sheet.header):]):
            raise UsageError(f"{where}: there are more cells than columns. Put quotes around a "
                             "name, a number or a reason that has a comma in it.")
        student = directory.find(who, where)
        if (points := number_in(amount)) is None:
            raise UsageError(f"{where}: the points are {amount!r}. Write them as 2, -2 or 1.5.")
        if not reason:
            raise UsageError(f"{where}: give a reason. The student will read it.")
        part, criterion = _target(target, points, course, where)
        if criterion and (part, criterion) in (row[:2] for row in given[student]):
            raise UsageError(f"{where}: {part}.{criterion} of {who!r} is marked twice.")
        reason = plain(" ".join(reason.split()))
        given[student].append(ByHand(part, criterion, Adjustment(points, reason)))
    return {student: _with_marks_found(rows, course) for student, rows in given.items()}


def _manual(course: Course, part: str) -> dict[str, float]:
    return {name: rule.points for name, rule in course.rubrics[part].criteria.items()
            if isinstance(rule, Manual)}


def _target(text: str, points: float, course: Course, where: str) -> tuple[str, str]:
    part, _, criterion = text.lower().removeprefix("part ").partition(".")
    if part not in course.rubrics:
        raise UsageError(f"{where}: there is no part {text!r}. "
                         f"The parts are {', '.join(course.rubrics)}.")
    manual = _manual(course, part)
    if criterion and criterion not in manual:
        raise UsageError(f"{where}: {text} is not marked by hand. Write just the part, {part}.")
    if criterion and not 0 <= points <= manual[criterion]:
        raise UsageError(f"{where}: {text} is out of {points_text(manual[criterion])}.")
    return part, criterion


def _with_marks_found(rows: list[ByHand], course: Course) -> list[ByHand]:
    """Where a part has one manual criterion, the first row that could be its mark is its mark."""
    for place, row in enumerate(rows):
        manual = _manual(course, row.part)
        marked = any(other.criterion for other in rows if other.part == row.part)
        if len(manual) == 1 and not marked and 0 <= row.adjustment.points <= sum(manual.values()):
            rows[place] = row._replace(criterion=min(manual))
    return rows


def apply_adjustments(report: Report, rows: list[ByHand]) -> None:
    """Write the rows into the report, whose totals must then be computed."""
    for part in report.parts:
        criteria = {criterion.id: criterion for criterion in part.criteria}
        for _, name, adjustment in (row for row in rows if row.part == part.id):
            if not (part.handed_in and name in criteria):
                part.adjustments.append(adjustment)
                continue
            criterion = criteria[name]
            criterion.score = adjustment.points
            criterion.passed = adjustment.points == criterion.max_score
            for check in criterion.checks:
                check.score, check.passed = criterion.score, criterion.passed
                check.status = "passed" if check.passed else "failed"
                check.message, check.hint = adjustment.reason, ""
