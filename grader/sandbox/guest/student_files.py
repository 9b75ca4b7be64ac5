"""Tells the student's files from the checks that may lie beside them."""
import os
from collections.abc import Iterable
from pathlib import Path
from sys import _getframe
from traceback import walk_stack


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

    def is_calling(self) -> bool:
        """Say whether any code of the student's is on the stack."""
        return any(self.name_of(frame.f_code.co_filename) for frame, _ in walk_stack(_getframe()))
