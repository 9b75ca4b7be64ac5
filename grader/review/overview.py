"""The class page: the spread of scores, what went wrong for whom, and the table of students."""
import secrets
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup

from grader.causes import Cause
from grader.gradebook.acts import user_name
from grader.gradebook.folder import UPLOADS
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.comments import comments_in
from grader.gradebook.mistakes import mistakes_in, split_by_signs
from grader.gradebook.records import Student
from grader.gradebook.rows import PartRow, Row
from grader.review.pairs import Pairs
from grader.review.templating import import_map, template

BINS = 10
LESSONS = 8
MAX_GROUPS = 200
Listed = list[tuple[Student, Row]]


class Share(NamedTuple):
    """The students who have something in common in one part."""

    part: str
    key: str
    students: list[Student]


def class_page(gradebook: Gradebook, notices: list[str],
               panel: Callable[[Student], Markup] | None = None) -> Iterator[bytes]:
    """With `panel`, the page holds every student's and stands alone. Without, it is for marking."""
    listed, assignment = gradebook.listed(), gradebook.assignments[-1]
    points = sum(rules.blank.max_score for rules in gradebook.parts.values())
    totals = [row.total for student, row in listed if student.attempts and row.total is not None]
    spread = Counter(min(BINS - 1, int(total * BINS / (points or 1))) for total in totals)
    lessons = _shared(listed, assignment.part_ids, lambda part: part.missed)[:LESSONS]
    groups = sorted(_groups(gradebook, listed), key=lambda group: -len(group.students))[:MAX_GROUPS]
    page = template("index").stream(
        listed=listed, parts=list(gradebook.parts), points=points, totals=totals,
        spread=[spread[place] for place in range(BINS)],
        statuses=Counter(row.status for _, row in listed), assignment=assignment, notices=notices,
        median=statistics.median(totals or [0]), mean=statistics.fmean(totals or [0]),
        lessons=lessons, groups=[(group, _example(gradebook, group)) for group in groups],
        handed_in={part: sum(bool(row.parts[part].version) for _, row in listed)
                   for part in assignment.part_ids},
        matches=Pairs(gradebook).among([student for student, _ in listed]),
        comments=comments_in(gradebook).values(), marker=user_name(),
        removed=[(student, act) for student in gradebook.students.values()
                 if (act := gradebook.removal_of(student))],
        uploads=list(filter(gradebook.folder.has, UPLOADS)), panel=panel,
        can_mark=not panel, nonce=secrets.token_urlsafe(), modules=import_map())
    page.enable_buffering(50)
    return (piece.encode(errors="replace") for piece in page)


def _shared(listed: Listed, part_ids: list[str],
            keys_of: Callable[[PartRow], Iterable[str]]) -> list[Share]:
    """Return who shares each key, the most students first."""
    holders = defaultdict(list)
    for student, row in listed:
        for part_id in part_ids:
            if row.parts[part_id].status in ("graded", "awaiting review"):
                for key in keys_of(row.parts[part_id]):
                    holders[part_id, key].append(student)
    return sorted((Share(*place, students) for place, students in holders.items()),
                  key=lambda share: (-len(share.students), share.part, share.key))


def _groups(gradebook: Gradebook, listed: Listed) -> Iterator[Share]:
    for share in _shared(listed, list(gradebook.parts), lambda part: part.signs):
        for students in split_by_signs(
                (student, gradebook.rows[student.key].parts[share.part].signs[share.key])
                for student in share.students):
            if students[1:]:
                yield share._replace(students=students)


def _example(gradebook: Gradebook, group: Share) -> Cause:
    result = gradebook.decided(group.students[0], group.part).result
    return mistakes_in(result, gradebook.parts[group.part])[group.key]
