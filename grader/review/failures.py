"""What went wrong across a class: the checks to teach again, and the groups by mistake."""
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.gradebook.gradebook import Gradebook
from grader.gradebook.mistakes import mistakes_in, split_by_signature
from grader.gradebook.records import Student
from grader.gradebook.rows import PartRow, Row
from grader.score.causes import Cause

LESSONS = 8
MAX_GROUPS = 200
Listed = list[tuple[Student, Row]]


class Lesson(NamedTuple):
    part: str
    check: str
    students: list[Student]


class Group(NamedTuple):
    part: str
    mistake: str
    students: list[Student]
    example: Cause
    comments: dict[str, int]  # Those given to the group, each with how many members have it.


def lessons_in(listed: Listed, part_ids: list[str]) -> list[Lesson]:
    """Return the commonest bugs. Each counts once, under the check that shows it best."""
    counted, traced = set(), set()
    makers: dict[tuple[str, str], dict[str, Student]] = defaultdict(dict)
    for student, part_id, part in _graded(listed, part_ids):
        for failed in part.failed:
            if failed.cause and (student.key, failed.cause) not in counted:
                counted.add((student.key, failed.cause))
                makers[part_id, failed.name][student.key] = student
                if failed.is_traced:
                    traced.add((part_id, failed.name))
    # Where nothing tells them apart, checks that just the same students fail show one bug.
    seen, lessons = {frozenset(makers[check]) for check in traced}, []
    for check, students in makers.items():
        if check in traced or frozenset(students) not in seen:
            seen.add(frozenset(students))
            lessons.append(Lesson(*check, list(students.values())))
    return sorted(lessons, key=lambda lesson: -len(lesson.students))[:LESSONS]


def groups_in(gradebook: Gradebook, listed: Listed) -> list[Group]:
    """Return those who fail in the same way, the largest group first."""
    makers = defaultdict(list)
    for student, part_id, part in _graded(listed, list(gradebook.parts)):
        for mistake, signature in part.signatures.items():
            makers[part_id, mistake].append((student, signature))
    found = [(part_id, mistake, students) for (part_id, mistake), members in sorted(makers.items())
             for students in split_by_signature(members) if students[1:]]
    found.sort(key=lambda group: -len(group[-1]))
    return [_group(gradebook, *group) for group in found[:MAX_GROUPS]]


def _group(gradebook: Gradebook, part_id: str, mistake: str, students: list[Student]) -> Group:
    result = gradebook.tally(students[0], part_id).result
    given = [(student.key, each) for student in students
             for each in gradebook.ledger.comments_of(student.key) if each.part == part_id
             and each.is_current(student.attempts[part_id])]
    counts = Counter(comment for _, comment in {(key, each.comment) for key, each in given})
    return Group(part_id, mistake, students, mistakes_in(result, gradebook.parts[part_id])[mistake],
                 {each.comment: counts[each.comment] for _, each in given
                  if each.mistake == mistake})


def _graded(listed: Listed, part_ids: Iterable[str]) -> Iterator[tuple[Student, str, PartRow]]:
    return ((student, part_id, row.parts[part_id]) for student, row in listed
            for part_id in part_ids if row.parts[part_id].status in ("graded", "awaiting review"))
