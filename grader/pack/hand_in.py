"""What a student hands in: the files that the grader would read, and nothing else."""
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from grader.course import Course
from grader.pack.zips import Files, read
from grader.read.part_files import files_for, shipped_texts
from grader.read.submission import Submission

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
    return _texts_in_use(files, course) | _without_second_names(files)


def gaps(submission: Submission, course: Course, part_ids: Sequence[str]) -> list[str]:
    """Say which needed files are missing or cannot be used."""
    return [f"Part {part_id}: {submission.faults.get(name) or f'{name} is missing.'}"
            for part_id in part_ids for name in course.rubrics[part_id].needed
            if name in submission.faults or name not in submission.files]


def _texts_in_use(files: Files, course: Course) -> Files:
    """A student may have put a text among the course's own, where the staff will not have it."""
    code = b"\n".join(content for name, content in files.items() if name.endswith(".py"))
    named = {name.decode(errors="replace") for name in re.findall(TEXT_NAME, code)}
    return {name: content for name, content in shipped_texts(course).items()
            if name not in files and PurePosixPath(name).stem in named}


def _without_second_names(files: Files) -> Files:
    """The reader offers each text under further names, and will do so again from the zip."""
    kept, seen = {}, set()
    for name, content in files.items():
        base = PurePosixPath(name).name
        if not (base.endswith(".txt") and name in (base, f"test_files/{base}")
                and (base, content) in seen):
            kept[name] = content
        seen.add((base, content))
    return kept
