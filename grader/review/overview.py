"""The class page: the spread of scores, what went wrong for whom, and the table of students."""
import secrets
import statistics
from collections import Counter
from collections.abc import Callable, Iterator

from markupsafe import Markup

from grader.gradebook.comments import comments_in
from grader.gradebook.decisions.base import user_name
from grader.gradebook.folder import UPLOADS
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.records import Student
from grader.gradebook.rows import Row
from grader.review.failures import groups_in, lessons_in
from grader.review.pairs import pairs_among
from grader.review.templating import import_map, template

BINS = 10


def class_page(gradebook: Gradebook, notices: list[str],
               panel: Callable[[Student], Markup] | None = None) -> Iterator[bytes]:
    """With `panel`, the page holds every student's and stands alone. Without, it is for marking."""
    listed, assignment = gradebook.listed(), gradebook.assignments[-1]
    points = sum(rules.blank.max_score for rules in gradebook.parts.values())
    # As in the upload, the parts that count stand in for those that are excused.
    totals = [round(row.total * points / (row.max_score or 1), 2) for student, row in listed
              if student.attempts and row.total is not None]
    spread = Counter(min(BINS - 1, int(total * BINS / (points or 1))) for total in totals)
    checks: dict[tuple[str, ...], int] = {}  # The page lists each once, and rows give its number.
    failed = {student.key: [checks.setdefault((part_id, each.name, each.alias), len(checks))
                            for part_id, part in row.parts.items() if part.status != "excused"
                            for each in part.failed] for student, row in listed}
    page = template("index").stream(
        listed=listed, parts=list(gradebook.parts), points=points, totals=totals,
        spread=[spread[place] for place in range(BINS)],
        statuses=Counter(row.status for _, row in listed), assignment=assignment, notices=notices,
        median=statistics.median(totals or [0]), mean=statistics.fmean(totals or [0]),
        lessons=lessons_in(listed, assignment.part_ids), groups=groups_in(gradebook, listed),
        checks=list(checks), failed=failed,
        first_parts={student.key: _first_part(row, assignment.part_ids) for student, row in listed},
        handed_in={part: sum(bool(row.parts[part].version) for _, row in listed)
                   for part in assignment.part_ids},
        matches=pairs_among(gradebook, [student for student, _ in listed]),
        students=gradebook.students,
        comments=comments_in(gradebook), marker=user_name(),
        removed=[(student, removal) for student in gradebook.students.values()
                 if (removal := gradebook.removal_of(student))],
        uploads=list(filter(gradebook.folder.has, UPLOADS)), panel=panel,
        can_mark=not panel, nonce=secrets.token_urlsafe(), modules=import_map())
    page.enable_buffering(50)
    return (piece.encode(errors="replace") for piece in page)


def _first_part(row: Row, latest: list[str]) -> str:
    """Return the part on which a student's panel opens: the one that most needs reading."""
    def need(part_id: str) -> tuple[bool, ...]:
        part = row.parts[part_id]
        return (part.status != "excused",
                part.status in ("grader fault", "awaiting review", "unreadable"),
                bool(part.failed), part.status == "graded", part_id in latest)

    return max(row.parts, key=need)
