"""The libraries that an instructor's files import."""
import ast
from collections.abc import Iterator
from importlib.machinery import PathFinder

from grader.authoring.new.sources import imports_in, parse
from grader.files import module_name
from grader.pack.zips import Files
from grader.sandbox.guest.imports import is_standard
from grader.sandbox.host.fork_server import library_folders


def installed_libraries(files: Files, *others: Files) -> set[str]:
    return {name for _, name, _ in _imports(files, *others) if _is_installed(name)}


def missing_libraries(solution: Files, tests: Files, starter: Files) -> list[str]:
    """Tell of each that is needed at once. An optional one may lack, as may an unused module's."""
    loaded = {name for files in (solution, tests) for file in files if file.endswith(".py")
              for name in imports_in(iter(parse(files[file]).body), file)}
    missing = {name: file for files in (starter, tests, solution)
               for file, name, is_required in _imports(files, solution, tests, starter)
               if is_required and not _is_installed(name)
               and (files is tests or "/" not in file or module_name(file) in loaded)}
    return [f"{file} imports {name}, which is neither among the files that you named nor "
            "installed. Add it, or install it." for name, file in sorted(missing.items())]


def _imports(files: Files, *others: Files) -> Iterator[tuple[str, str, bool]]:
    own = {word.removesuffix(".py") for each in (files, *others) for file in each
           for word in file.split("/")}
    for file in (file for file in files if file.endswith(".py")):
        tree = parse(files[file])
        required = imports_in(iter(tree.body), file)
        for name in imports_in(ast.walk(tree), file):
            if not ("." in name or name in own or name == "grader" or is_standard(name)):
                yield file, name, name in required


def _is_installed(name: str) -> bool:
    return PathFinder.find_spec(name, library_folders()) is not None
