"""Finds the source notebook, and decides who gets each file beside it."""
import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from grader.errors import UsageError
from grader.pack.contents import files_in
from grader.pack.zips import Files, read

SECRET_NAME = re.compile(r"(?i)hidden|solution|answer|secret|autograder")
MARKED = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)|# ?SOLUTION")


def files_named(paths: Sequence[Path]) -> Files:
    files: Files = {}
    for path in paths:
        if path.is_file():
            files[path.name] = read(path)
        elif not path.is_dir():
            raise UsageError(f"There is no file or folder at {path}.")
        else:
            # Beside a notebook that is named, a folder is one of its data.
            prefix = path.resolve().name if any(each.suffix == ".ipynb" for each in paths) else ""
            files |= {name.lstrip("/"): content for name, content in files_in(path, prefix).items()}
    return files


def share_out(files: Files, notebook: str, public: str, hidden: str, given: Collection[str] | None,
              secret: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the files for students, and those that only the hidden tests may have.

    `public` and `hidden` are the texts of the two. `given` and `secret` are the tool's own lists.
    """
    stem = PurePosixPath(notebook).stem
    usable = {name: content for name, content in files.items() if not MARKED.search(content)}
    kept = _listed(files, secret)
    shown = _reached(public, {name: usable[name] for name in usable.keys() - kept})
    shown |= _listed(files, given or []) - kept
    kept |= _reached(hidden, files) - shown
    if given is None:  # nbgrader hands out everything, and code may build a file's name.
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
