"""Makes the reference's doctests the ones that count, whatever the student's docstrings say."""
import doctest
import inspect
from typing import Any

from grader.runner.guest.events import Docstrings
from grader.sandbox.guest.student_files import StudentFiles

_find = doctest.DocTestFinder.find


class Doctests:
    def __init__(self, files: StudentFiles, docstrings: Docstrings, is_recording: bool) -> None:
        """While the reference runs, `docstrings` is filled. For a student, it is read."""
        self._files, self._docstrings, self._is_recording = files, docstrings, is_recording

    def install(self) -> None:
        """pytest, testmod and DocTestSuite all find their examples through this one method."""
        setattr(doctest.DocTestFinder, "find",
                lambda finder, *args, **options: self._find(finder, *args, **options))

    def _find(self, finder: doctest.DocTestFinder, obj: Any, name: str | None = None,
              module: Any = None, globs: Any = None, extraglobs: Any = None) -> Any:
        home = inspect.getmodule(obj)
        path = str(getattr(home, "__file__", ""))
        if not self._files.name_of(path):
            return _find(finder, obj, name, module, globs, extraglobs)
        key = f"{self._files.name_of(path)}:{getattr(obj, '__qualname__', '')}"
        lines: dict[str, int | None] = {}  # The reference's give the tests their order.
        if self._is_recording:
            found = _find(finder, obj, name, module, globs, extraglobs)
            self._docstrings[key] = {test.name: test.docstring or "" for test in found
                                     if test.examples}
            lines = {test.name: test.lineno for test in found}
        if key not in self._docstrings:
            raise LookupError(f"The course has no doctests for {key.rstrip(':')}.")
        names = {"__name__": "__main__", **(vars(home) if globs is None else globs),
                 **(extraglobs or {})}
        return [doctest.DocTestParser().get_doctest(docstring, names, test, path, lines.get(test))
                for test, docstring in self._docstrings[key].items()]
