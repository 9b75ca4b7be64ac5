"""Reads a submission into clean files under the names that the rubrics expect."""
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from msgspec import Struct

from grader.course import Course
from grader.course.rubric import Rubric
from grader.course.settings import Uploads
from grader.errors import UsageError
from grader.read.entries import Entry, UnreadableError, entries_of
from grader.read.essays import STAND_IN, document_name, essay_names, is_document
from grader.read.gather import TEXT, Upload, UploadedFile, clean, gather, is_kept
from grader.read.names import (ANY_NOTEBOOK, expected_names, is_in_its_package, is_reserved,
                               meant_as, nearest_name, own_packages, places_of, without_copy_suffix)
from grader.read.notebook import Notebook, read_notebook
from grader.read.owners import students_in, without_lms_names
from grader.read.packages import add_package_names
from grader.record import plain

MAX_NOTES = 20
MAX_NAME_BYTES = 200
Homes = dict[PurePosixPath, PurePosixPath]  # Each folder that holds work, and its place in a part.


class Submission(Struct, kw_only=True):
    files: dict[str, bytes] = {}  # By the path under which the sandbox gets them.
    faults: dict[str, str] = {}  # By expected name: why that file is in doubt or unusable.
    origins: dict[str, str] = {}  # By that path: where in the upload a source file lay.
    notebooks: dict[str, Notebook] = {}  # By expected name, for a file that came as one.
    documents: dict[str, bytes] = {}  # Essays in other forms, which only staff read.
    as_saved: dict[str, bytes] = {}  # Texts with their BOM and line ends, which a test may need.
    near_names: dict[str, str] = {}  # By missing file: one that was handed in under a like name.
    notes: list[str] = []
    problem: str = ""  # Why nothing at all could be read.

    def has(self, name: str) -> bool:
        return name in self.files or name in self.faults

    def hands_in(self, rubric: Rubric) -> bool:
        """Say whether a part is handed in, which any one of its own files is enough for."""
        return any(map(self.has, rubric.files))

    def near_name_hints(self, names: Iterable[str]) -> list[str]:
        return [f"{self.near_names[name]} was handed in. If it is meant to be {name}, rename it."
                for name in names if name in self.near_names]


def read_submission(path: Path, course: Course, refuse_class: bool = False) -> Submission:
    """Read a folder, an archive or a single file. The original is never changed."""
    if not path.exists():
        raise UsageError(f"There is no folder or archive at {path}.")
    limits, name = course.policy.uploads, path.resolve().name
    if path.is_file() and (is_kept(path.name, limits) or is_document(path.name)):
        entry = Entry(PurePosixPath(path.name), path.stat().st_size, path.read_bytes)
        upload = gather([entry], path.name, limits)
    else:
        upload = gather(entries_of(path, name, limits), name, limits)
    if refuse_class and (students := students_in(upload, course)):
        raise UsageError(plain(
            f"{path} holds the work of several students, such as {students[0]} and {students[1]}. "
            "`slm class` grades a class. To grade one submission, name its own folder or archive."))
    return submission_of(without_lms_names(upload, course), course)


def submission_of(upload: Upload, course: Course) -> Submission:
    """Sort out one student's files, wherever they come from."""
    if upload.problem:
        return Submission(problem=plain(upload.problem))
    submission = Submission()
    found = upload.found
    for essay in essay_names(course):
        found = _place_essay(submission, essay, found, course)
    others, homes = _place_expected(submission, found, course)
    _note_near_names(submission, others, course)
    _place_others(submission, others, homes, course)
    add_package_names(submission.files, {home.name for home, place in homes.items()
                                         if not place.name} - own_packages(course))
    if upload.broken and not submission.files.keys() & expected_names(course).values():
        return Submission(problem=plain(upload.broken[0]))
    submission.notes = [plain(note, 400) for note in (upload.broken + submission.notes)[:MAX_NOTES]]
    return submission


def _place_essay(submission: Submission, essay: str, found: list[UploadedFile],
                 course: Course) -> list[UploadedFile]:
    """Keep every form of an essay that did not simply come under its name. Return the rest."""
    patterns = expected_names(course)
    meant = {file: meant_as(file.path, patterns) for file in found}
    named = [file for file in found if meant[file] == essay]
    forms = [file for file in named if not _is_starter(file, essay, course)
             and not (file.content or b"").startswith(STAND_IN)]
    if not forms and any(essay in rubric.files and not set(rubric.files).isdisjoint(meant.values())
                         for rubric in course.rubrics.values()):
        forms = [file for file in found if not meant[file] and is_document(file.path.name)]
    if all(file.path.suffix.lower() == PurePosixPath(essay).suffix for file in forms):
        if all(file in named for file in forms):
            return found
    forms.sort(key=lambda file: (is_document(file.path.name), file.distance, file.path))
    if not is_document(essay) and not is_document(forms[0].path.name):
        _place(submission, essay, [forms.pop(0)], course.policy.uploads)
    else:
        submission.files[essay] = STAND_IN + plain(f"{forms[0].path.name}.").encode() + b"\n"
    for number, file in enumerate(forms, 1):
        if file.content is None:
            submission.notes.append(f"{file.path} is too large, damaged or a link, so staff must "
                                    "look for it in the upload.")
        else:
            submission.documents[document_name(essay, file.path.suffix, number)] = file.content
    return [file for file in found if file not in named]


def _place_expected(submission: Submission, found: list[UploadedFile],
                    course: Course) -> tuple[list[UploadedFile], Homes]:
    """Take the files that a rubric names. Return the rest, and the folders that were used."""
    patterns = expected_names(course)
    candidates: dict[str | None, list[UploadedFile]] = defaultdict(list)
    for file in sorted(found, key=lambda file: (file.distance, len(file.path.name), file.path)):
        candidates[meant_as(file.path, patterns)].append(file)
    others = candidates.pop(None, [])
    packages = {file.path.parent for file in found if file.path.name == "__init__.py"}
    homes: Homes = {}
    for name, files in sorted((name, files) for name, files in candidates.items() if name):
        if not (files := _without_stray_notebooks(files, name, course)):
            continue
        files.sort(key=lambda file: not is_in_its_package(file.path, name))
        # A namesake in a package is a module in its own right, and no second copy.
        namesakes = [file for file in files[1:] if not is_in_its_package(file.path, name)
                     or "/" not in name and file.path.parent in packages
                     and file.distance > files[0].distance]
        others += namesakes
        files = [file for file in files if file not in namesakes]
        edited = files[1:] and [file for file in files if not _is_starter(file, name, course)]
        # Only in a tie: where the starter itself is graded, a backup below it must not win.
        files = edited if edited and edited[0].distance == files[0].distance else files
        _place(submission, name, files, course.policy.uploads)
        if is_in_its_package(files[0].path, name):
            homes[files[0].path.parents[name.count("/")]] = PurePosixPath()
        else:
            homes.setdefault(files[0].path.parent, PurePosixPath(name).parent)
    return others, homes


def _without_stray_notebooks(files: list[UploadedFile], name: str,
                             course: Course) -> list[UploadedFile]:
    """Take a notebook of another name only if nothing better is there, and it holds the work."""
    patterns = {alias: meant for alias, meant in expected_names(course).items()
                if alias != ANY_NOTEBOOK}
    named = [file for file in files if meant_as(file.path, patterns)]
    if named == files or not all(_is_starter(file, name, course) for file in named):
        return named
    wanted = {re.split(r"[.(]", call)[0].encode() for rubric in course.rubrics.values()
              for call in rubric.interface.get(name, [])}

    def fit(file: UploadedFile) -> tuple[bool, int]:
        defined = re.findall(rb"(?:def|class) (\w+)", file.content or b"")
        return PurePosixPath(name).stem in file.path.name.lower(), len(wanted & {*defined})

    strays = [file for file in files if file not in named]
    best = max(map(fit, strays))
    if not (best[0] or 2 * best[1] >= len(wanted)):
        return named
    return [file for file in strays if fit(file) == best]


def _note_near_names(submission: Submission, others: list[UploadedFile], course: Course) -> None:
    expected = list(dict.fromkeys(expected_names(course).values()))
    for file in others:
        if (name := nearest_name(file.path, expected)) and not submission.has(name):
            submission.near_names.setdefault(name, plain(str(file.path), 200))


def _is_starter(file: UploadedFile, name: str, course: Course) -> bool:
    """An untouched stub, left beside the work under its other name, is no rival to it."""
    stub = (course.starter / name).with_name(file.path.name)
    return os.path.isfile(stub) and clean(stub.read_bytes()) == file.content


def _place(submission: Submission, name: str, candidates: list[UploadedFile],
           limits: Uploads) -> None:
    """Take the candidate nearest the top. A different one that is just as near is a doubt."""
    best = candidates[0]
    rivals = [file for file in candidates if file.content != best.content]
    if fault := _fault_in(best, limits):
        submission.faults[name] = fault
        return
    submission.files[name], submission.origins[name] = best.content or b"", str(best.path)
    if rivals and rivals[0].distance == best.distance:
        submission.faults[name] = (f"Both {best.path} and {rivals[0].path} could be {name}, and "
                                   "they differ. Remove the one that you do not mean.")
    elif rivals:
        submission.notes.append(f"Used {best.path}, and left out {rivals[0].path}.")
    if best.path.suffix.lower() == ".ipynb":
        _open_notebook(submission, name, best)
    elif best.path.name != PurePosixPath(name).name:
        submission.notes.append(f"Renamed {best.path} to {name}.")


def _open_notebook(submission: Submission, name: str, file: UploadedFile) -> None:
    try:
        notebook = read_notebook(plain(file.path.name, 200), submission.files.pop(name))
    except UnreadableError as error:
        submission.faults[name] = str(error)
    else:
        submission.notebooks[name], submission.files[name] = notebook, notebook.code()


def _fault_in(file: UploadedFile, limits: Uploads) -> str:
    if file.content is None:
        return f"{file.path} is a link, not a file. Hand in the file itself."
    if file.path.suffix.lower() == ".py" and len(file.content) > limits.source_kb * 1000:
        return f"{file.path} is larger than {limits.source_kb:g} kB. Keep data in .txt files."
    return ""


def _place_others(submission: Submission, others: list[UploadedFile], homes: Homes,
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
