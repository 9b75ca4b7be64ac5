"""Tells by their names which lab some files were handed in for, or else asks."""
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.course import Course, load_course
from grader.errors import UsageError
from grader.read.gather import Upload
from grader.read.names import ANY_NOTEBOOK, expected_names, meant_as
from grader.read.owners import without_lms_names
from grader.read.reader import upload_at

FEW = 0.25  # Where a smaller share of a download holds a part, they are early or it is a slip.


def lab_for(course: Course, part_ids: Sequence[str], path: Path | None) -> Course:
    """Return the lab of the parts asked for, or else that of the submission."""
    if part_ids or not path or not course.labs:
        return course.only(part_ids)
    for lab in _labs_of(course):
        if path.resolve() in (lab.starter, lab.reference):
            return lab
    return lab_holding(course, [without_lms_names(upload_at(path, course), course)])


def lab_holding(course: Course, uploads: Iterable[Upload]) -> Course:
    """Return the one lab whose files these uploads hold. A lab that is off counts too."""
    labs = _labs_of(course)
    if len(labs) == 1:
        return labs[0]
    patterns = [{alias: name for alias, name in expected_names(lab).items()
                 if alias != ANY_NOTEBOOK} for lab in labs]
    counts = Counter(place for upload in uploads for place, names in enumerate(patterns)
                     if any(meant_as(file.path, names) for file in upload.found))
    held = [lab for place, lab in enumerate(labs)
            if counts[place] >= FEW * max(counts.values(), default=0)]
    if len(held) > 1:
        raise ambiguous([part_id for lab in held for part_id in lab.rubrics])
    return held[0]


def ambiguous(part_ids: Sequence[str]) -> UsageError:
    return UsageError(f"These files could be for part {' or '.join(part_ids)}. Say which with "
                      f"--part, as in --part {part_ids[-1]}. Nothing was changed.")


def _labs_of(course: Course) -> list[Course]:
    names = dict.fromkeys(map(course.lab_of, course.rubrics))
    return [load_course(course.root, name) for name in names] if course.labs else [course]
