"""Tells the files that a part's code uses from those that only came with it."""
import re
from pathlib import PurePosixPath

from grader.course.rubric import Rubric
from grader.read.packages import imported_names
from grader.read.submission import Submission

# Code with these words can reach a file without naming it.
FINDS_FILES = re.compile(rb"\b(?:importlib|__import__|runpy|(?:exec|r?glob|listdir|iterdir)\()")


def used_files(submission: Submission, rubric: Rubric) -> dict[str, bytes]:
    """Return the part's own files, and all that they import or name, directly or not."""
    files = submission.files
    used = {name: files[name] for name in files
            if name in rubric.needed or rubric.tests and name.startswith("conftest")}
    unread = list(used)
    while unread:
        notebook = submission.notebooks.get(name := unread.pop())
        if notebook or name.endswith(".py"):
            found = _named_in(notebook.code() if notebook else files[name],
                              files.keys() - used.keys())
            used |= {name: files[name] for name in found}
            unread += found
    return used


def _named_in(source: bytes, names: set[str]) -> list[str]:
    if FINDS_FILES.search(source):
        return list(names)
    modules = {module for dotted in imported_names(source) for module in dotted.split(".")}
    text = source.decode(errors="replace")

    def is_named(path: PurePosixPath) -> bool:
        if path.suffix != ".py":  # The code may add the extension itself.
            return path.name in text or f'"{path.stem}"' in text.replace("'", '"')
        module = path.parent.name if path.stem == "__init__" else path.stem
        return module in modules or bool(re.search(rf"""["'/]{re.escape(path.name)}["']""", text))

    return [name for name in names if is_named(PurePosixPath(name))]
