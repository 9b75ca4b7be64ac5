"""The libraries that an instructor's files import."""
from importlib.machinery import PathFinder
from typing import Any

from grader.authoring.draft import library_keys
from grader.authoring.new.sources import imports_in, parse
from grader.files import module_name
from grader.pack.zips import Files
from grader.sandbox.guest.imports import TEST_LIBRARIES, is_standard
from grader.sandbox.host.fork_server import library_folders
from grader.suite import libraries


def libraries_of(solution: Files, tests: Files, starter: Files) -> dict[str, Any]:
    own = solution | tests | starter
    in_solution, in_tests, in_starter = (
        {module.partition(".")[0] for module, _ in libraries.imports_in(files, own)}
        for files in (solution, tests, starter))
    at_once = {module for module, is_at_once in libraries.imports_in(solution, own) if is_at_once}
    return library_keys(in_solution | in_starter, at_once, in_tests - {*TEST_LIBRARIES})


def missing_libraries(solution: Files, tests: Files, starter: Files) -> list[str]:
    """Tell of each that is needed at once. An optional one may lack, as may an unused module's."""
    own = {word.removesuffix(".py") for file in solution | tests | starter
           for word in file.split("/")}
    loaded = {name for files in (solution, tests) for _, name in _needed_at_once(files)}
    missing = {name: file for files in (starter, tests, solution)
               for file, name in _needed_at_once(files)
               if (files is tests or "/" not in file or module_name(file) in loaded)
               and not ("." in name or name in own or name == "grader" or is_standard(name)
                        or PathFinder.find_spec(name, library_folders()))}
    return [f"{file} imports {name}, which is neither among the files that you named nor "
            "installed. Add it, or install it." for name, file in sorted(missing.items())]


def _needed_at_once(files: Files) -> list[tuple[str, str]]:
    return [(file, name) for file in files if file.endswith(".py")
            for name in imports_in(parse(files[file]).body, file)]
