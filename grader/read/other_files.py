"""Puts the files that no rubric names where the student's code will look for them."""
import re
from pathlib import PurePosixPath

from grader.course import Course
from grader.read.expected_files import Homes
from grader.read.gather import TEXT, UploadedFile, is_kept
from grader.read.names import is_reserved, own_packages, places_of, without_copy_suffix
from grader.read.submission import Submission

MAX_NAME_BYTES = 200


def place_others(submission: Submission, others: list[UploadedFile], homes: Homes,
                 course: Course) -> None:
    """Keep the helper modules and the data that lie beside or below the expected files."""
    mentioned = set(re.findall(rb"[\w.-]+", b"\n".join(
        content for name, content in submission.files.items() if name.endswith(".py"))))
    packages = own_packages(course)
    for file in others:
        home = next((folder for folder in file.path.parents if folder in homes), None)
        path = homes[home] / file.path.relative_to(home) if home else PurePosixPath(file.path.name)
        # At the top, __init__.py would make pytest take the work for a package.
        if str(path) == "__init__.py" and home and home.name not in packages \
                and home.name.encode(errors="replace") in mentioned:
            path = PurePosixPath(home.name, path)
        if file.content is None or not _is_portable(path) or str(path) == "__init__.py":
            continue
        name = _name_in_use(submission, path, mentioned)
        if not home and name.name == "conftest.py" \
                and any(file.path.parent in folder.parents for folder in homes):
            home, name = file.path.parent, PurePosixPath("conftest_above.py")
        if is_data(name.name, course):
            for place in (*places_of(name, course), *_paths_in_use(file.path, mentioned, course)):
                if file.as_saved and place not in submission.files:
                    submission.as_saved[place] = file.as_saved
                submission.files.setdefault(place, file.content)
        elif name.suffix == ".py" and name.parts[0] not in packages \
                and is_reserved(name.parts[0].removesuffix(".py")):
            if len(name.parts) == 1:
                submission.notes.append(f"Left out {file.path}: the name belongs to Python "
                                        "or to the grader.")
        elif name.suffix == ".py" and home:
            submission.files.setdefault(str(name), file.content)
            submission.origins.setdefault(str(name), str(file.path))
            if str(name) in ("conftest.py", "conftest_above.py"):
                submission.notes.append(f"Only the fixtures of {file.path} are used.")


def _paths_in_use(path: PurePosixPath, mentioned: set[bytes], course: Course) -> list[str]:
    """Return the paths by which code that runs in a folder further up would open a file."""
    paths = [PurePosixPath(*path.parts[start:]) for start in range(len(path.parts) - 1)]
    paths.append(PurePosixPath(course.starter.name, path.name))  # An LMS flattens folders.
    return [str(each) for each in paths
            if each.parts[0].encode(errors="replace") in mentioned and _is_portable(each)]


def is_data(name: str, course: Course) -> bool:
    """Say whether a file that no rubric names is kept for the student's code to read."""
    return (is_kept(name, course.policy.uploads)
            and not name.lower().endswith((".py", ".md", ".ipynb")))


def _is_portable(path: PurePosixPath) -> bool:
    """Say whether a path can be written to disk, and cannot clash with a file's name."""
    return (str(path).isprintable() and len(str(path).encode()) <= MAX_NAME_BYTES
            and not any(folder.endswith(TEXT) for folder in path.parts[:-1]))


def _name_in_use(submission: Submission, path: PurePosixPath,
                 mentioned: set[bytes]) -> PurePosixPath:
    """Undo a copy suffix or a change of case, if the student's code uses the name without it."""
    original = path.with_name(without_copy_suffix(path.name) or path.name)
    as_is, as_was = (name.name.removesuffix(".py").encode() for name in (path, original))
    if as_is in mentioned or as_was not in mentioned or str(original) in submission.files:
        return path
    submission.notes.append(f"Renamed {path} to {original}.")
    return original
