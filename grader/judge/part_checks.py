"""One part's folder of checks: its code, its data, and which modules are the student's."""
import os
import re
import sys
from pathlib import Path
from types import CodeType, FrameType

from grader.course import Course
from grader.files import read_tree
from grader.judge.asserts import compile_check

PATCHING = re.compile(rb"patch|setattr|\b(?:builtins|random|sys)\.\w+ *=[^=]")
MACHINERY = ("grader.", "importlib")
NOT_DATA = (".py", ".pyc", "mistakes.toml")


def is_hidden(name: str) -> bool:
    return any(step.startswith("hidden") for step in Path(name).parts)


def asker() -> FrameType:
    """Return the nearest frame that is neither the grader's nor the import system's."""
    frame = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(MACHINERY):
        frame = frame.f_back
    return frame


class PartChecks:
    def __init__(self, course: Course, part_id: str) -> None:
        self.part_id, self.rubric = part_id, course.rubrics[part_id]
        self.folder = course.official / part_id
        self.libraries = course.libraries(part_id)
        self.prefix = f"{self.folder}{os.sep}"
        files = read_tree(self.folder)
        self.sources = {name: content for name, content in files.items() if name.endswith(".py")}
        data = {name: content for name, content in files.items() if not name.endswith(NOT_DATA)}
        self.data = {name: content for name, content in data.items() if not is_hidden(name)}
        self.hidden_data = {name: content for name, content in data.items() if is_hidden(name)}
        self.student_modules = {_top(name) for name in self.rubric.needed if name.endswith(".py")}
        self.own_modules = set(map(_top, self.sources)) - self.student_modules
        self._all_source = b"\n".join(self.sources.values())
        self.may_patch = any(PATCHING.search(source) for name, source in self.sources.items()
                             if name != "observers.py")  # Those patch only in the sandbox.
        self._code: dict[str, CodeType] = {}

    def mentions(self, *words: str) -> bool:
        """Say whether any check has one of these words. What none uses need not be set up."""
        return any(word.encode() in self._all_source for word in words)

    def code(self, name: str) -> CodeType:
        if name not in self._code:
            self._code[name] = compile_check(self.folder / name, self.sources[name])
        return self._code[name]

    def running_frame(self) -> FrameType | None:
        """Return the innermost frame of a check on this thread's stack."""
        frame: FrameType | None = sys._getframe()
        while frame and not frame.f_code.co_filename.startswith(self.prefix):
            frame = frame.f_back
        return frame

    def running_line(self) -> str:
        frame = self.running_frame()
        return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else str(self.folder)


def _top(file: str) -> str:
    return file.partition("/")[0].removesuffix(".py")
