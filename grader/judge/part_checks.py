"""One part's folder of checks: its code, its data, and which modules are the student's."""
import os
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from traceback import extract_tb
from types import CodeType, FrameType

from grader.course import Course
from grader.files import DOT_SETTINGS, read_tree
from grader.judge.asserts import compile_check
from grader.judge.visibility import Split, split
from grader.sandbox.guest.failure import text_of

SETTINGS_FILES = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg",
                  *DOT_SETTINGS)
# The second holds the public tests too, since a test may change what the next one finds.
NOTEBOOK_TESTS = ("notebook.json", "hidden_notebook.json")
ALWAYS_LOADED = ("conftest.py", "observers.py", "__init__.py", *SETTINGS_FILES)


def is_hidden(name: str) -> bool:
    return any(step.startswith("hidden") for step in Path(name).parts)


def public_files(files: Mapping[str, bytes], checks: Sequence[str]) -> dict[str, bytes]:
    """Return a part's files without hidden tests, and the helpers and data that only those name."""
    if not set(checks).isdisjoint(NOTEBOOK_TESTS):  # Its public data is in the starter.
        return {name: files[name] for name in NOTEBOOK_TESTS[:1] if name in files}
    mixed = mixed_files(files)
    others = {name: mixed[name].public if name in mixed else content
              for name, content in files.items() if not is_hidden(name)}
    everything = {**files, **others, **{f"hidden/{name}": mixed[name].hidden for name in mixed}}
    start = {name for name in others if name in checks or Path(name).name in ALWAYS_LOADED}
    public = _reached(start, others)
    secret = _reached(set(filter(is_hidden, everything)), everything) - public
    # A public test that names the folder does not reach the file of a hidden test's case.
    said, unsaid = (b"\n".join(texts).decode(errors="replace") for texts in (
        [others[name] for name in public if name.endswith(".py")],
        [each.hidden for each in mixed.values()]))
    secret |= {name for name in others if not name.endswith(".py")
               and _mentions(unsaid, Path(name).name) and not _mentions(said, Path(name).name)}
    return {name: content for name, content in others.items() if name not in secret}


def mixed_files(files: Mapping[str, bytes]) -> dict[str, Split]:
    """Return the public files that have hidden tests in them."""
    sources = {name: content for name, content in files.items()
               if name.endswith(".py") and not is_hidden(name)}
    mixed = {name: found for name, source in sources.items() if (found := split(source)).hidden}
    return {name: split(sources[name], b"\n".join(
        mixed[other].public if other in mixed else source for other, source in sources.items()
        if other != name and _mentions(source.decode(errors="replace"), Path(name).stem)))
        for name in mixed}


def _mentions(code: str, word: str) -> bool:
    return word in code and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", code))


def _reached(start: set[str], files: Mapping[str, bytes]) -> set[str]:
    """Follow mentions from file to file. The name of a folder stands for all that it holds."""
    reached = list(start)
    for name in reached:
        if name.endswith(".py"):
            code = files[name].decode(errors="replace")
            reached += [other for other in files if other not in reached and any(
                _mentions(code, word) for word in PurePosixPath(other).with_suffix("").parts)]
    return set(reached)


class PartChecks:
    def __init__(self, course: Course, part_id: str) -> None:
        self.part_id, self.rubric = part_id, course.rubrics[part_id]
        self.folder = course.official / part_id
        self.libraries = course.libraries(part_id)
        self.prefix = f"{self.folder}{os.sep}"
        self.files = read_tree(self.folder)
        self.files.pop("mistakes.toml", None)
        self.sources = {name: text for name, text in self.files.items() if name.endswith(".py")}
        self.student_modules = {top_of(name) for name in self.rubric.needed if name.endswith(".py")}
        self.own_modules = set(map(top_of, self.sources)) - self.student_modules
        self._code: dict[str, CodeType] = {}

    def visible(self, hidden: bool) -> dict[str, bytes]:
        """Return the files that a sandbox may hold while hidden, or public, checks run."""
        return self.files if hidden else self._public

    def data(self, hidden: bool) -> dict[str, bytes]:
        return {name: content for name, content in self.visible(hidden).items()
                if name not in self.sources}

    @cached_property
    def _public(self) -> dict[str, bytes]:
        return public_files(self.files, self.rubric.checks)

    def code(self, name: str) -> CodeType:
        if name not in self._code:
            self._code[name] = compile_check(self.folder / name, self.sources[name])
        return self._code[name]

    def describe_error(self, error: BaseException) -> str:
        frames = [frame for frame in extract_tb(error.__traceback__)
                  if frame.filename.startswith(self.prefix)]
        place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
        text = getattr(error, "msg", None) or text_of(error)
        return f"{place}{type(error).__name__}: {text}" + (
            f" ({error.filename}:{error.lineno})" if isinstance(error, SyntaxError) else "")

    def running_frame(self) -> FrameType | None:
        """Return the innermost frame of a check on this thread's stack."""
        frame: FrameType | None = sys._getframe()
        while frame and not frame.f_code.co_filename.startswith(self.prefix):
            frame = frame.f_back
        return frame

    def running_line(self) -> str:
        frame = self.running_frame()
        if not frame:
            return "A check"
        return f"{Path(frame.f_code.co_filename).relative_to(self.folder).as_posix()}:" \
            f"{frame.f_lineno}"


def top_of(file: str) -> str:
    return file.partition("/")[0].removesuffix(".py")
