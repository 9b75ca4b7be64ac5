"""Mends the Python files of a submission, in place."""
import ast
import codecs
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.course import Course
from grader.formatting.meaning import parse, without_tabs
from grader.formatting.mend import Mender
from grader.formatting.unused import FileContext
from grader.read.entries import FileEntry, entries_of
from grader.read.gather import clean, gather
from grader.read.owners import without_lms_names
from grader.read.reader import submission_of
from grader.read.submission import Submission
from grader.syntax import UNREADABLE


class Formatted(NamedTuple):
    path: PurePosixPath
    changed: bool
    left: list[str]  # What must be mended by hand.
    is_python: bool = True


def mend_files(path: Path, course: Course) -> list[Formatted]:
    """Mend a folder or one file. Nothing is written until every file has been worked out."""
    folder = path if path.is_dir() else path.parent
    work = _Work(folder, course)
    chosen = [name for name in work.sources if path in (folder, folder / name)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Such as Python's own, about an escape in a string.
        outcomes = list(work.mend(chosen))
    for outcome in outcomes:
        if outcome.changed:
            (folder / outcome.path).write_bytes(work.sources[outcome.path])
    return outcomes


class _Work:
    def __init__(self, folder: Path, course: Course) -> None:
        self._course = course
        self._entries = list(entries_of(folder, folder.name, course.policy.uploads))
        self.sources = {entry.path: entry.read() for entry in self._entries
                        if entry.read and entry.path.suffix.lower() == ".py"}
        self._as_read = self._read(self._entries)
        self._names = {origin: name for name, origin in self._as_read.origins.items()}
        self._trees: dict[PurePosixPath, ast.Module] = {}
        self._errors: dict[PurePosixPath, str] = {}
        for path, content in self.sources.items():
            try:
                self._trees[path] = parse(without_tabs(clean(content).decode()).encode())
            except UnicodeDecodeError:
                self._errors[path] = f"{path}: This is not UTF-8 text. Save it again as UTF-8."
            except UNREADABLE as error:
                self._errors[path] = (f"{path}:{getattr(error, 'lineno', None) or 1}: "
                                      f"{type(error).__name__}: {getattr(error, 'msg', error)}")

    def mend(self, paths: list[PurePosixPath]) -> Iterator[Formatted]:
        copies: dict[bytes, list[PurePosixPath]] = {}  # Equal files must stay equal.
        for path in sorted(paths, key=lambda path: (str(path) not in self._names, path)):
            if path in self._errors:
                yield Formatted(path, False, [self._errors[path]], is_python=False)
            else:
                copies.setdefault(clean(self.sources[path]), []).append(path)
        for content, group in copies.items():
            mender = self._mended(group[0], without_tabs(content.decode()))
            new = {path: _saved_like(self.sources[path], mender.text) for path in group}
            changed = mender.text != content.decode()
            if changed and (problem := self._new_problem(new)):
                yield Formatted(group[0], False, [f"{group[0]} is left alone, or else: {problem}"])
                continue
            self.sources |= new
            for path in group:
                yield Formatted(path, changed, [f"{path}:{line}:{column}: {code} {text}"
                                                for line, column, code, text in mender.faults])

    def _mended(self, path: PurePosixPath, text: str) -> Mender:
        name, style = self._names.get(str(path), path.name), self._course.policy.style
        rubrics = [rubric for rubric in self._course.rubrics.values() if name in rubric.needed]
        ignored = {code for rubric in rubrics for code in rubric.style_ignore
                   if all(code in other.style_ignore for other in rubrics)}
        if PurePosixPath(name).name.startswith("test_"):
            ignored.update(style.ignore_in_tests)
        mender = Mender(text, style.max_line_length, tuple(ignored))
        if mender.faults:
            required = {each for rubric in rubrics for each in rubric.names_required_in(name)}
            others = {self._graded_as(other): tree for other, tree in self._trees.items()
                      if other != path}
            # What cannot be parsed, and a notebook, may use any name that it mentions.
            unparsed = [self.sources[other] for other in self._errors]
            unparsed += [notebook.code() for notebook in self._as_read.notebooks.values()]
            required.update(word.decode() for code in unparsed
                            if PurePosixPath(name).stem.encode() in code
                            for word in re.findall(rb"\w+", code))
            mender.mend(FileContext(self._graded_as(path), others, required))
        return mender

    def _read(self, entries: list[FileEntry]) -> Submission:
        upload = gather(entries, "the submission", self._course.policy.uploads)
        return submission_of(without_lms_names(upload, self._course), self._course)

    def _graded_as(self, path: PurePosixPath) -> PurePosixPath:
        return path.with_name(PurePosixPath(self._names.get(str(path), path.name)).name)

    def _new_problem(self, new: Mapping[PurePosixPath, bytes]) -> str:
        """Say why the grader would no longer take these files: a size limit, or a rival copy."""
        contents = self.sources | dict(new)
        entries = [FileEntry(entry.path, len(contents[entry.path]),
                             partial(bytes, contents[entry.path]))
                   if entry.path in contents else entry for entry in self._entries]
        now = self._read(entries)
        if now.problem and not self._as_read.problem:
            return now.problem
        return next((fault for name, fault in now.faults.items()
                     if name not in self._as_read.faults), "")


def _saved_like(original: bytes, text: str) -> bytes:
    """Keep the byte order mark and the line ends that the student's editor wrote."""
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    return mark + (text.replace("\n", "\r\n") if b"\r\n" in original else text).encode()
