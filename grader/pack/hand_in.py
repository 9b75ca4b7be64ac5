"""What a student hands in: the files that the grader would read, and nothing else."""
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from grader.course import Course
from grader.course.rubric import Manual
from grader.pack.zips import Files, read
from grader.read.essays import is_form_of
from grader.read.names import expected_names, meant_as, places_of
from grader.read.other_files import is_data
from grader.read.part_files import course_data, files_for
from grader.read.submission import Submission

TEXT_NAME = rb"""['"/\\]([^'"/\\\n]+?)(?:\.txt)?(?=['"])"""  # The end of a quoted path.


def files_to_hand_in(folder: Path, submission: Submission, course: Course,
                     part_ids: Sequence[str]) -> Files:
    files: Files = {}
    for part_id in part_ids:
        files |= _of_part(files_for(course.rubrics[part_id], course, submission, {}), course,
                          part_id)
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


def _of_part(files: Files, course: Course, part_id: str) -> Files:
    """Leave out what belongs to other parts, unless the student's code for this one needs it."""
    rubric = course.rubrics[part_id]
    kept = [name for name in files if name in rubric.needed
            or part_id in (owners_of(PurePosixPath(name).name, course) or [part_id])]
    for name in kept:
        if name.endswith(".py") and name not in rubric.given:
            kept += [other for other in files if other not in kept and re.search(
                _mention_of(PurePosixPath(other)), files[name].decode(errors="replace"))]
    return {name: content for name, content in files.items() if name in kept}


def _mention_of(path: PurePosixPath) -> str:
    stem = re.escape(path.stem)
    return rf"(?i)(import|from)\b.*\b{stem}\b" if path.suffix == ".py" \
        else rf"""['"/\\]{stem}({re.escape(path.suffix)})?['"]"""


def owners_of(name: str, course: Course) -> set[str]:
    """Return the parts whose rubrics name a file, or else those whose handouts do."""
    by_rubric = set()
    for part_id, rubric in course.rubrics.items():
        patterns = sum(rubric.aliases.values(), rubric.needed + rubric.given)
        if any(meant_as(name, {pattern: pattern}) for pattern in patterns):
            by_rubric.add(part_id)
    return by_rubric or {path.parent.name for path in course.root.glob("assignment/*/handout.md")
                         if Path(name).name.encode() in read(path)}


def fingerprint(text: bytes) -> str:
    """Return what stays the same when an editor only saves a text in its own way."""
    return hashlib.sha256("".join(text.decode("utf-8-sig", "replace").split()).encode()).hexdigest()


def untouched_essays(submission: Submission, course: Course, part_ids: Sequence[str]) -> list[str]:
    """Return the files that staff will mark, and that are still as the starter had them."""
    def as_given(rule: Manual) -> str:
        original = course.starter / rule.file
        return rule.untouched or (fingerprint(read(original)) if original.is_file() else "")

    return [rule.file for part_id in part_ids for rule in course.rubrics[part_id].criteria.values()
            if isinstance(rule, Manual) and rule.file in submission.files
            and fingerprint(submission.files[rule.file]) == as_given(rule)
            and not any(is_form_of(name, rule.file) for name in submission.documents)]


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
