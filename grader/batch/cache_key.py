"""The course as it stands now: a digest that changes with it, and its files, to send away."""
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from grader.course import PACKAGE, Course
from grader.course.settings import Late, Submissions
from grader.gradebook.store import digest_of
from grader.read.part_files import course_data


@cache
def engine_digest() -> str:
    """Identify the grader's own code, as it was when this process first used it."""
    return digest_of(sorted(_files(PACKAGE, "", skip=["official"])))


def course_files(course: Course, part_ids: list[str]) -> dict[str, bytes]:
    """Return what grading reads from disk, by its path in a course with official/ on top."""
    others = course.rubrics.keys() - set(part_ids)
    return dict(sorted([*_files(course.official, "official", skip=others),
                        *_files(course.root / "starter", "starter"),
                        *course_data(course).items()]))


def cache_key_of(course: Course, part_ids: list[str], files: dict[str, bytes], engine: str) -> str:
    """Identify all that a result depends on. Penalties are not in it: they need no regrade."""
    policy = replace(course.policy, parts=part_ids, default_submission="", late=Late(),
                     submissions=Submissions(free=0, penalty=0))
    rubrics = {name: rubric if name in part_ids else (rubric.files, rubric.uses, rubric.aliases)
               for name, rubric in course.rubrics.items()}
    return digest_of(engine, policy, rubrics, files)


def _files(top: Path, place: str, skip: Iterable[str] = ()) -> Iterator[tuple[str, bytes]]:
    unwanted = {"__pycache__", *skip}
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in unwanted and name[0] != "."]
        for path in (Path(folder, name) for name in names if name[0] != "."):
            yield (place / path.relative_to(top)).as_posix(), path.read_bytes()
