"""Finds the source notebook, and decides who gets each file beside it."""
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from grader.authoring.notebook.source import Source, code_in
from grader.errors import UsageError
from grader.pack.contents import files_in
from grader.pack.zips import Files, read

SECRET_NAME = re.compile(r"(?i)hidden|solution|answer|secret|autograder")
MARKED = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)|# ?SOLUTION|BEGIN QUESTION|\"grade_id\"")


def files_named(paths: Sequence[Path]) -> Files:
    files: Files = {}
    for path in paths:
        if path.is_file():
            files[path.name] = read(path)
        elif not path.is_dir():
            raise UsageError(f"There is no file or folder at {path}.")
        else:
            # Beside a notebook that is named, a folder is one of its data.
            is_data = any(each.suffix == ".ipynb" for each in paths)
            files |= files_in(path, path.resolve().name if is_data else "")
    return files


def share_out(files: Files, notebook: str, source: Source) -> tuple[list[str], list[str]]:
    """Return the files for students, and those that only the hidden tests may have."""
    stem = PurePosixPath(notebook).stem
    usable = {name: content for name, content in files.items() if not MARKED.search(content)}
    kept = _listed(files, source.secret)
    usable = {name: usable[name] for name in usable.keys() - kept}
    code = re.sub(r"(?m)^\s*#.*", "", code_in(source.released, source.public))
    shown = _reached(code, usable) | _listed(files, source.given or []) - kept
    prose = "\n".join(cell.source for cell in source.released)
    shown |= {name for name in _reached(prose, usable) if not SECRET_NAME.search(name)}
    kept |= _reached(code_in([], source.hidden), files) - shown
    if source.given is None:  # nbgrader hands out everything, and code may build a file's name.
        shown |= {name for name in usable.keys() - kept if not SECRET_NAME.search(name)
                  and not (PurePosixPath(name).stem == stem
                           and name.endswith((".html", ".pdf", ".py", ".md", ".zip")))
                  and not name.endswith(".ipynb")}
    return sorted(shown), sorted(kept)


def _listed(files: Files, patterns: Iterable[str]) -> set[str]:
    return {name for pattern in map(PurePosixPath, patterns) for name in files
            if fnmatch(name, str(pattern)) or pattern in PurePosixPath(name).parents}


def _reached(text: str, files: Files) -> set[str]:
    """Follow imports and file names from a text, and on through the modules that it reaches."""
    reached: set[str] = set()
    texts = [text]
    for text in texts:
        for name in sorted(files.keys() - reached):
            if re.search(_mention_of(PurePosixPath(name)), text):
                reached.add(name)
                texts += [files[name].decode(errors="replace")] if name.endswith(".py") else []
    return reached


def _mention_of(path: PurePosixPath) -> str:
    by_name = rf"(?<![\w-]){re.escape(path.name)}\b"
    if path.suffix != ".py":
        return by_name
    module = re.escape(path.parent.name if path.stem == "__init__" else path.stem)
    return rf"(?m){by_name}|^[ \t]*(from|import)\b[^#\n]*\b{module}\b"
