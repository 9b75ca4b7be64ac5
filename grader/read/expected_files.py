"""Chooses, among the files of an upload, the one that stands for each name in a rubric."""
import os
import re
from collections import defaultdict
from pathlib import PurePosixPath

from grader.course import Course
from grader.course.settings import Uploads
from grader.read.entries import UnreadableError
from grader.read.essays import STAND_IN, document_name, is_document
from grader.read.gather import UploadedFile, clean
from grader.read.names import ANY_NOTEBOOK, expected_names, is_in_its_package, meant_as
from grader.read.notebook import SUFFIX, read_notebook
from grader.read.submission import Submission
from grader.record import plain

Homes = dict[PurePosixPath, PurePosixPath]  # Each folder that holds work, and its place in a part.


def place_essay(submission: Submission, essay: str, found: list[UploadedFile],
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


def place_expected(submission: Submission, found: list[UploadedFile],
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
    wanted = {each.encode() for rubric in course.rubrics.values()
              for each in rubric.names_required_in(name)}

    def fit(file: UploadedFile) -> tuple[bool, int]:
        defined = re.findall(rb"(?:def|class) (\w+)", file.content or b"")
        return PurePosixPath(name).stem in file.path.name.lower(), len(wanted & {*defined})

    strays = [file for file in files if file not in named]
    best = max(map(fit, strays))
    if not (best[0] or 2 * best[1] >= len(wanted)):
        return named
    return [file for file in strays if fit(file) == best]


def _is_starter(file: UploadedFile, name: str, course: Course) -> bool:
    """An untouched stub, left beside the work under its other name, is no rival to it."""
    stub = (course.starter / name).with_name(file.path.name)
    return os.path.isfile(stub) and clean(stub.read_bytes()) == file.content


def _place(submission: Submission, name: str, candidates: list[UploadedFile],
           limits: Uploads) -> None:
    """Take the candidate nearest the top. A different one that is just as near is a fault."""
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
    if best.path.suffix.lower() == SUFFIX:
        _open_notebook(submission, name, best)
    elif best.path.name != PurePosixPath(name).name:
        submission.notes.append(f"Renamed {best.path} to {name}.")


def _open_notebook(submission: Submission, name: str, file: UploadedFile) -> None:
    try:
        notebook = read_notebook(plain(file.path.name, 200), submission.files.pop(name))
    except UnreadableError as error:
        submission.faults[name] = str(error)
    else:
        submission.notebooks[name] = notebook
        submission.files[name] = notebook.saved if name.endswith(SUFFIX) else notebook.code()


def _fault_in(file: UploadedFile, limits: Uploads) -> str:
    if file.content is None:
        return f"{file.path} is a link, not a file. Hand in the file itself."
    if file.path.suffix.lower() == ".py" and len(file.content) > limits.source_kb * 1000:
        return f"{file.path} is larger than {limits.source_kb:g} kB. Keep data in .txt files."
    return ""
