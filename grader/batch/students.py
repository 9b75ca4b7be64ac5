"""Finds each submitter in the gradebook, through the roster where the assignment has one."""
from datetime import datetime
from pathlib import Path

from grader.batch.request import ClassRequest
from grader.course import Course
from grader.errors import UsageError
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.opening import column_used
from grader.gradebook.people import identify
from grader.gradebook.records import Student, UploadSheet
from grader.lms.base import Column, Download, Roster
from grader.lms.columns import choose_column
from grader.lms.matching import add_times, deadlines_in, join
from grader.lms.roster import parse_roster
from grader.lms.sheets import read_text
from grader.lms.submitter import Submitter

Students = dict[Submitter, Student]


def enter_students(gradebook: Gradebook, course: Course, request: ClassRequest,
                   download: Download) -> tuple[Students, dict[Submitter, datetime | None]]:
    """Return who each submitter is, and the deadlines that the roster shows."""
    assignment = gradebook.assignments[-1]
    if request.roster:
        path, text = request.roster, read_text(request.roster)
    elif assignment.sheet:
        path, text = Path("the roster of an earlier run"), assignment.sheet.text
    elif request.column:
        raise UsageError("--column names a column of the roster, so it needs --roster.")
    else:
        return identify(download.submitters, gradebook.students, assignment.part_ids), {}
    roster, has_deadline = parse_roster(path, text), gradebook.has_deadline(assignment.part_ids)
    people, notices = join(download, roster)
    gradebook.notices += notices
    if request.roster:  # The times in an earlier roster are those of earlier work.
        add_times(roster, people, has_deadline)
    students = identify(download.submitters, gradebook.students, assignment.part_ids)
    rows = {students[submitter].key: person.cells for submitter, person in people.items()}
    if assignment.sheet and assignment.sheet.text == text:  # It has the ids as the download did.
        rows |= {key: cells for key, cells in assignment.sheet.rows.items() if key in rows}
    assignment.sheet = UploadSheet(
        text=text, lms=roster.lms.name, header=roster.sheet.header, rows=rows,
        column=_column(gradebook, course, roster, request.column))
    return students, deadlines_in(roster, people, has_deadline)


def _column(gradebook: Gradebook, course: Course, roster: Roster, wanted: str | None) -> Column:
    part_ids = gradebook.assignments[-1].part_ids
    points = sum(course.rubrics[part].points for part in part_ids)
    earlier = None if wanted else column_used(gradebook, roster, points)
    return choose_column(roster, wanted, earlier, " ".join([course.policy.name, *part_ids]), points)
