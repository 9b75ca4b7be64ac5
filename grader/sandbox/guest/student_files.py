"""Tells the student's files from the checks that may lie beside them."""
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FrameType


class StudentFiles:
    def __init__(self, folder: str, check_files: Iterable[str] = ()) -> None:
        self.folder, self._prefix = folder, folder + os.sep
        self._check_files = set(check_files)

    def name_of(self, path: str) -> str:
        """Return the name of a student's file within their folder, and nothing for any other."""
        if not path.startswith(self._prefix):
            return ""
        name = self.relative(path)
        return "" if name in self._check_files else name

    def relative(self, path: str) -> str:
        return os.path.normpath(path)[len(self._prefix):].replace(os.sep, "/")

    def check_paths(self) -> list[str]:
        return [os.path.join(self.folder, *name.split("/")) for name in self._check_files]

    def read(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for path in sorted(Path(self.folder).rglob("*"))
                if path.is_file() and (name := self.name_of(str(path)))}

    def defines(self, thing: object) -> bool:
        """Say whether a function or a class is the student's."""
        if code := getattr(thing, "__code__", None):
            return bool(self.name_of(str(getattr(code, "co_filename", ""))))
        home = sys.modules.get(str(getattr(thing, "__module__", "")))
        return bool(self.name_of(str(getattr(home, "__dict__", {}).get("__file__"))))

    def is_calling(self) -> bool:
        """Say whether any code of the student's is on the stack."""
        frame: FrameType | None = sys._getframe()
        while frame and not self.name_of(frame.f_code.co_filename):
            frame = frame.f_back
        return bool(frame)
