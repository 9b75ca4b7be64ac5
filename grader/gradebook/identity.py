"""Which course a results folder is for, so that no other course's checks replace its grades."""
import shlex
from pathlib import Path

from msgspec import Struct

from grader.course import Course, load_course
from grader.errors import GraderError, UsageError
from grader.files import read_tree
from grader.gradebook.gradebook import Gradebook
from grader.record import plain


class CourseIdentity(Struct, kw_only=True):
    """What stays the same when a course is moved, or its checks are edited."""

    name: str = ""  # Empty unless course.toml gives one.
    files: dict[str, list[str]]  # By part: what students hand in.
    last_seen_at: str = ""


def claim_folder(gradebook: Gradebook, course: Course, is_renamed: bool) -> None:
    """Record the course, or refuse it if the folder holds the grades of another."""
    known = gradebook.term.load("term", "course", CourseIdentity) or CourseIdentity(
        files={part_id: rules.own_files for part_id, rules in gradebook.parts.items()})
    new = CourseIdentity(
        name=course.policy.name if course.is_named else "", last_seen_at=plain(str(course.root)),
        files={part_id: rubric.files for part_id, rubric in course.all_rubrics.items()})
    if difference := _difference(known, new, list(gradebook.parts)):
        has_moved = known.last_seen_at not in ("", new.last_seen_at)
        folder = shlex.quote(known.last_seen_at) if has_moved else "DIR"
        is_another = has_moved and _has_other_checks(Path(known.last_seen_at), course,
                                                     list(gradebook.parts))
        if is_another or not is_renamed:
            raise UsageError(plain(
                f"{gradebook.folder.path} holds the grades of another course than {course.root}: "
                f"{difference}. Nothing was changed.\nName its course with --course {folder}, or "
                f"choose another --out. To add a lab to it, run `slm new {folder} --part ID ...`."
                + ("" if is_another else " If you have only renamed the course or its files, add "
                   "--same-course once.")))
    new.name = new.name or known.name
    gradebook.term.save("term", "course", new)


def _has_other_checks(root: Path, course: Course, graded: list[str]) -> bool:
    """Say whether the folder's course is still where it was, and is no copy of this one."""
    try:
        first = load_course(root)
    except GraderError:
        return False
    return any(read_tree(first.official / part_id) != read_tree(course.official / part_id)
               for part_id in graded if part_id in course.all_rubrics)


def _difference(known: CourseIdentity, new: CourseIdentity, graded: list[str]) -> str:
    if known.name and new.name and known.name != new.name:
        return f"it is for {known.name!r}, and this is {new.name!r}"
    shared = [part_id for part_id in graded if part_id in known.files and part_id in new.files]
    for part_id in shared:
        if set(known.files[part_id]).isdisjoint(new.files[part_id]):
            return f"its part {part_id} has none of the files {', '.join(new.files[part_id])}"
    if graded and not shared and not (known.name and new.name):
        return f"this one has no part {graded[0]}"
    return ""
