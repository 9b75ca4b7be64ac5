"""Tells one student's files from a class's, and takes an LMS's names off one student's."""
import re
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.course import Course
from grader.read.attempts import combined, listing_of, part_history, submitted_parts
from grader.read.entries import is_archive, without_archive_suffix
from grader.read.gather import Upload, UploadedFile
from grader.read.lms_names import LmsName, Receipts, parse_any
from grader.read.names import expected_names, meant_as, own_packages

# The words in which one student names the folders of a project, and its copies.
PROJECT_WORDS = r"""(?x) (?<![^\W_]) (?:
    (?: v | ver | version | rev | try | attempt | draft | copy | backup | bak | old | new | final
      | hw | homework | lab | assignment | project ) (?: [-_ ]? \d\d? (?: \.\d )? )?
    | part [-_ ]? [a-z\d] | \d{4}-\d\d-\d\d | \(\d+\)
    | src | source | code | lib | build | tests? | files | starter | solution | my | work
    | older | backups | archive | previous | prev | original | orig | first | second | latest
    ) (?![^\W_])"""


class NamedFile(NamedTuple):
    parsed: LmsName
    depth: int  # Which part of the path bears the LMS's name.
    file: UploadedFile


def personal_part(name: str) -> str:
    """Return what in a folder's or an archive's name could be a person's: nothing for old/."""
    return re.sub(r"[-_ .]", "", re.sub(PROJECT_WORDS, "", without_archive_suffix(name).lower()))


def students_in(upload: Upload, course: Course) -> list[str]:
    """Return the names of the students whose work this is, if there is more than one."""
    patterns = expected_names(course)
    named = _named_files(upload.found)
    with_work = {each.parsed.owner for each in named if meant_as(_own_path(each), patterns)}
    if with_work:
        names = {each.parsed.owner: each.parsed.name for each in named}
        if len(with_work) > 1 or not _has_plain_work(upload, named, patterns):
            return list(names.values()) if len(names) > 1 else []
    work = [(*file.path.parts[:-1], name) for file in upload.found
            if (name := meant_as(file.path, patterns))]
    return _student_folders(work, course)


def _student_folders(work: list[tuple[str, ...]], course: Course) -> list[str]:
    """Look for folders side by side that are named for people and hold the same file."""
    loose = {path[0] for path in work if len(path) == 1}
    if any(loose.issuperset(rubric.needed) for rubric in course.rubrics.values()):
        return []
    folders, packages = defaultdict(list), own_packages(course)
    for folder, *below in work:
        if below and (folder not in packages or folder in below):  # A package holds no people.
            folders[folder].append(tuple(below))
    personal = {folder: {path[-1] for path in paths} for folder, paths in folders.items()
                if personal_part(folder)}
    if len(personal) == 1 or len(folders) == 1:
        return _student_folders(folders[next(iter(personal or folders))], course)
    if all(submitted_parts(names, course) == [folder.lower()]
           for folder, names in personal.items()):
        return []  # A folder for each part.
    held = {(personal_part(folder), name) for folder, names in personal.items() for name in names}
    return list(personal) if max(Counter(name for _, name in held).values()) > 1 else []


def without_lms_names(upload: Upload, course: Course) -> Upload:
    """Return one student's files from an LMS's download as they were handed in."""
    patterns = expected_names(course)
    named = _named_files(upload.found)
    if (upload.problem or len({each.parsed.owner for each in named}) != 1
            or _has_plain_work(upload, named, patterns)):
        return upload
    attempts = defaultdict(list)
    for each in sorted(named, key=lambda each: each.parsed.time or datetime.min):
        attempts[each.parsed.time].append(each.file._replace(path=_own_path(each)))
    uploads = [Upload(found, []) for found in attempts.values()]
    listings = [listing_of(each, course) for each in uploads]
    histories = [part_history(part, listings, list(attempts), course) for part in course.rubrics]
    places = {place for history in histories if history.submissions for place in history.uploads}
    return combined([uploads[place] for place in sorted(places)] or uploads,
                    course)._replace(broken=upload.broken)


def _named_files(found: list[UploadedFile]) -> list[NamedFile]:
    named, receipts = [], Receipts()
    for file in found:
        for depth, name in enumerate(file.path.parts):
            is_folder = depth + 1 < len(file.path.parts) and not is_archive(name)
            if parsed := parse_any(name, is_folder):
                if parsed.file or is_folder:
                    named.append(NamedFile(parsed, depth, file))
                else:
                    receipts.add(parsed.owner, file.content or b"")
                break
    return [each._replace(parsed=receipts.corrected(each.parsed, each.file.path.parts[each.depth]))
            for each in named]


def _own_path(each: NamedFile) -> PurePosixPath:
    return PurePosixPath(each.parsed.file or "", *each.file.path.parts[each.depth + 1:])


def _has_plain_work(upload: Upload, named: list[NamedFile], patterns: dict[str, str]) -> bool:
    """Say whether work lies outside the LMS's names, as when run_1_2_log.txt only looks so."""
    paths = {each.file.path for each in named}
    return any(meant_as(file.path, patterns) for file in upload.found
               if file.path not in paths)
