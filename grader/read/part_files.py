"""Picks, from a submission and the course's data, the files that one part runs on."""
from collections.abc import Mapping

from grader.course import Course
from grader.course.rubric import Rubric
from grader.read.submission import Submission


def shipped_texts(course: Course) -> dict[str, bytes]:
    return {f"test_files/{path.name}": path.read_bytes()
            for path in course.root.glob("test_files/*.txt")}


def files_for(rubric: Rubric, course: Course, submission: Submission,
              shipped: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return what a part's sandbox holds: the shipped texts, its own files, helpers and data."""
    others = {name for other in course.rubrics.values() for name in other.files}
    others -= set(rubric.needed)
    source = b"\n".join(submission.files.get(name, b"") for name in rubric.needed)
    return {**shipped, **{name: content for name, content in submission.files.items()
                          if name not in others or name.partition(".")[0].encode() in source}}
