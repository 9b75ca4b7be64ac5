"""Reads what one student handed in, and sorts its files into a submission."""
from pathlib import Path, PurePosixPath

from grader.course import Course
from grader.errors import UsageError
from grader.read.entries import FileEntry, entries_of
from grader.read.essays import essay_names, is_document
from grader.read.expected_files import place_essay, place_expected
from grader.read.gather import Upload, UploadedFile, gather, is_kept
from grader.read.names import expected_names, nearest_name, own_packages
from grader.read.other_files import place_others
from grader.read.owners import students_in, without_lms_names
from grader.read.packages import add_package_names
from grader.read.submission import Submission
from grader.record import plain

MAX_NOTES = 20


def read_submission(path: Path, course: Course, refuse_class: bool = False) -> Submission:
    """Read a folder, an archive or a single file. The original is never changed."""
    upload = upload_at(path, course)
    if refuse_class and (students := students_in(upload, course)):
        raise UsageError(plain(
            f"{path} holds the work of several students, such as {students[0]} and {students[1]}. "
            "`slm class` grades a class. To grade one submission, name its own folder or archive."))
    return submission_of(without_lms_names(upload, course), course)


def upload_at(path: Path, course: Course) -> Upload:
    if not path.exists():
        raise UsageError(f"There is no folder or archive at {path}.")
    limits, name = course.policy.uploads, path.resolve().name
    if path.is_file() and (is_kept(path.name, limits) or is_document(path.name)):
        entry = FileEntry(PurePosixPath(path.name), path.stat().st_size, path.read_bytes)
        return gather([entry], path.name, limits)
    return gather(entries_of(path, name, limits), name, limits)


def submission_of(upload: Upload, course: Course) -> Submission:
    """Sort out one student's files, wherever they come from."""
    if upload.problem:
        return Submission(problem=plain(upload.problem))
    submission = Submission()
    found = upload.found
    for essay in essay_names(course):
        found = place_essay(submission, essay, found, course)
    others, homes = place_expected(submission, found, course)
    _note_near_names(submission, others, course)
    place_others(submission, others, homes, course)
    add_package_names(submission.files, {home.name for home, place in homes.items()
                                         if not place.name} - own_packages(course))
    if upload.broken and not submission.files.keys() & expected_names(course).values():
        return Submission(problem=plain(upload.broken[0]))
    submission.notes = [plain(note, 400) for note in (upload.broken + submission.notes)[:MAX_NOTES]]
    return submission


def _note_near_names(submission: Submission, others: list[UploadedFile], course: Course) -> None:
    expected = list(dict.fromkeys(expected_names(course).values()))
    for file in others:
        if (name := nearest_name(file.path, expected)) and not submission.has(name):
            submission.near_names.setdefault(name, plain(str(file.path), 200))
