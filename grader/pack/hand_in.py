"""What a student hands in: the files that the grader would read, and nothing else."""
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from grader.course import Course
from grader.pack.zips import Files, read
from grader.read.essays import is_form_of
from grader.read.names import expected_names, places_of
from grader.read.part_files import course_data, files_for
from grader.read.submission import Submission, is_data

TEXT_NAME = rb"""['"/\\]([^'"/\\\n]+?)(?:\.txt)?(?=['"])"""  # The end of a quoted path.


def files_to_hand_in(folder: Path, submission: Submission, course: Course,
                     part_ids: Sequence[str]) -> Files:
    files: Files = {}
    for part_id in part_ids:
        files |= files_for(course.rubrics[part_id], course, submission, {})
    for name in files.keys() & submission.notebooks.keys():  # The reader kept only its code.
        del files[name]
        files[str(PurePosixPath(name).with_suffix(".ipynb"))] = read(
            folder / submission.origins[name])
    files |= {name: content for name, content in submission.documents.items()
              if any(is_form_of(name, essay) for essay in files)}
    given = {name for part_id in part_ids for name in course.rubrics[part_id].given}
    return {name: content for name, content in (
        _data_in_use(files, course) | _without_second_names(files, course)).items()
        if name not in given}


def gaps(submission: Submission, course: Course, part_ids: Sequence[str]) -> list[str]:
    """Say which needed files are missing or cannot be used."""
    return [f"Part {part_id}: {submission.faults.get(name) or f'{name} is missing.'}"
            for part_id in part_ids for name in course.rubrics[part_id].needed
            if name not in course.rubrics[part_id].given
            and (name in submission.faults or name not in submission.files)]


def _data_in_use(files: Files, course: Course) -> Files:
    """A student may have put a file among the course's own, where the staff will not have it."""
    code = b"\n".join(content for name, content in files.items() if name.endswith(".py"))
    named = {name.decode(errors="replace") for name in re.findall(TEXT_NAME, code)}
    return {name: content for name, content in course_data(course).items()
            if name not in files and is_data(name, course)
            and PurePosixPath(name).name.removesuffix(".txt") in named}


def _without_second_names(files: Files, course: Course) -> Files:
    """The reader offers each data file under further names, and will do so again from the zip."""
    kept, offered = {}, set()
    for name, content in files.items():
        if (name, content) not in offered:
            kept[name] = content
            if is_data(name, course) and name not in expected_names(course):
                offered |= {(place, content) for place in places_of(PurePosixPath(name), course)}
    return kept
