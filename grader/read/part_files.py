"""Picks, from a submission and the course's data, the files that one part runs on."""
from collections.abc import Mapping

from grader.course import Course
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.read.entries import is_clutter
from grader.read.submission import Submission


def course_data(course: Course) -> dict[str, bytes]:
    """Return the files that `data` in course.toml names, by their paths in the course."""
    tops = [course.root / name for name in course.policy.data]
    paths = (path.relative_to(course.root) for top in tops for path in (top, *top.rglob("*"))
             if path.is_file())
    return {path.as_posix(): (course.root / path).read_bytes() for path in sorted(paths)
            if not any(map(is_clutter, path.parts))}


def given_files(rubric: Rubric, course: Course) -> dict[str, bytes]:
    """Return the starter's files that count in place of any copy that was handed in."""
    try:
        return {name: (course.starter / name).read_bytes() for name in rubric.given}
    except OSError as error:
        raise GraderError(f"A rubric gives students {error.filename}: {error.strerror}.") from None


def files_for(rubric: Rubric, course: Course, submission: Submission,
              data: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return what a part's sandbox holds: the course's data, its own files and their helpers."""
    others = {name for other in course.rubrics.values() for name in other.files}
    others -= set(rubric.needed)
    source = b"\n".join(content for name, content in submission.files.items()
                        if name.endswith(".py") and name not in others)
    own = {name: content for name, content in submission.files.items()
           if name not in others or name.partition(".")[0].partition("/")[0].encode() in source}
    return {**data, **own, **given_files(rubric, course)}
