"""Sorts the files and folders that an instructor names into a solution, tests and a starter."""
import ast
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.authoring.new.libraries import missing_libraries
from grader.authoring.new.sources import TEST_FILE, holds_tests, imports_in, parse, strings_in
from grader.errors import UsageError
from grader.judge.part_checks import SETTINGS_FILES, is_hidden
from grader.pack.contents import files_in
from grader.pack.zips import Files, read

EXAMPLE = Path(__file__).with_name("example")
Found = dict[Path, Path]  # Each file, and the argument that brought it.


class Materials(NamedTuple):
    solution: Files
    tests: Files
    starter: Files
    named: set[str]  # Those of the tests that were named one by one.


def example() -> Materials:
    return read_materials([EXAMPLE / "code"], [EXAMPLE / "tests"], [])


def read_materials(solution: Sequence[Path], tests: Sequence[Path],
                   starter: Sequence[Path]) -> Materials:
    if not (solution and tests):
        raise UsageError("Name both --solution and --tests, or no file at all for an example.")
    _refuse([f"There is no file or folder at {path}." for path in (*solution, *tests, *starter)
             if not (path.is_file() or path.is_dir())])
    in_solution, in_tests, in_starter = _share_out(_find(solution), _find(tests), _find(starter))
    in_tests |= {path: path for argument in tests for path in _read_by_pytest(argument, solution)
                 if path not in in_tests and path not in in_solution}
    sources = [path for path in (*in_solution, *in_tests) if path.suffix == ".py"]
    trees = [parse(read(path)) for path in sources]
    placer = _Placer(trees, {path.stem for path in in_solution if path.suffix == ".py"})
    solved, checks, stubs = map(placer.place, (in_solution, in_tests, in_starter))
    # What lies among the solution for pytest's sake is no work of the students'.
    for name in [name for name in solved if _is_for_pytest(name, solved[name])
                 and Path(name).name not in (path.name for path in solution)]:
        checks.setdefault(name, solved.pop(name))
    # A kit holds the tests' folder, so no version of the solution may stay in it.
    modules = {name for name in solved if name.endswith(".py")}
    checks = {name: content for name, content in checks.items() if holds_tests(name, content)
              or not any(_is_version_of(name, content, module, solved[module])
                         for module in modules)}
    _refuse([*filter(None, map(_syntax_error_in, sources)),
             *([] if modules else ["The solution holds no Python file."]),
             *missing_libraries(solved, checks, stubs)])
    hidden = {content for name, content in checks.items() if is_hidden(name)}
    named = {name for name in checks if Path(name).name in (path.name for path in tests)}
    return Materials(solved, checks, {name: content for name, content in stubs.items()
                                      if not content or content not in hidden}, named)


def _refuse(problems: list[str]) -> None:
    if problems:
        raise UsageError("\n".join(problems))


def _is_for_pytest(name: str, content: bytes) -> bool:
    path = Path(name)
    if path.name in SETTINGS_FILES:
        return "pytest" in path.name or b"pytest]" in content or b"[tool.pytest" in content
    return path.name == "conftest.py" or bool(TEST_FILE.fullmatch(path.stem)) \
        and holds_tests(name, content)


def _read_by_pytest(tests: Path, solution: Sequence[Path]) -> Iterator[Path]:
    """Yield each conftest.py above the tests, as far as their settings or the solution's folder."""
    for folder in (tests.resolve(), *tests.resolve().parents):
        found = [path for name in ("conftest.py", *SETTINGS_FILES)
                 if (path := folder / name).is_file() and _is_for_pytest(name, read(path))]
        yield from found
        if any(path.name in SETTINGS_FILES for path in found) or any(
                path.resolve().is_relative_to(folder) for path in solution):
            return


def _is_version_of(name: str, content: bytes, module: str, solved: bytes) -> bool:
    if Path(name).name == "__init__.py":
        return name == module
    return f"/{name}".endswith(f"/{module}") or bool(content.strip()) and content == solved


def _find(arguments: Sequence[Path]) -> Found:
    found: Found = {}
    for argument in arguments:
        path = argument.parent.resolve() / argument.name if argument.is_file() \
            else argument.resolve()
        if path.is_dir():
            found |= {path / name: path for name in files_in(path)}
        else:
            found[path] = path
    return found


def _share_out(solution: Found, tests: Found, starter: Found) -> tuple[Found, Found, Found]:
    """Where arguments overlap, a file goes with the one that names it most closely."""
    def without(found: Found, rival: Found) -> Found:
        return {path: argument for path, argument in found.items()
                if not (path in rival and argument in rival[path].parents)}

    def is_test_code(path: Path) -> bool:
        return path in tests and (path.name == "conftest.py" or path.name in SETTINGS_FILES
                                  or bool(TEST_FILE.fullmatch(path.stem)))

    solved = {path: argument
              for path, argument in without(without(solution, tests), starter).items()
              if not is_test_code(path)}
    checks = {path: argument for path, argument in without(tests, starter).items()
              if path not in solved or path.suffix != ".py"}
    return solved, checks, without(starter, solution)


def _syntax_error_in(path: Path) -> str:
    try:
        compile(read(path), path, "exec", ast.PyCF_ONLY_AST)
    except (SyntaxError, ValueError) as error:
        return f"Python cannot read {path}: {error}."
    return ""


class _Placer:
    """Gives each file the path by which the code imports it or opens it."""

    def __init__(self, trees: list[ast.Module], modules: set[str]) -> None:
        self._imported = {name for tree in trees for name in imports_in(ast.walk(tree))}
        self._strings = {word for tree in trees for text in strings_in(tree)
                         for word in text.split("/")[:-1] or [text]}
        self._modules = modules

    def place(self, found: Found) -> Files:
        tops = {argument if argument != path else path.parent for path, argument in found.items()
                if path.suffix == ".py" or path.name in SETTINGS_FILES}
        files: Files = {}
        for path, argument in found.items():
            name, content = self._name(path, argument, tops), read(path)
            if files.setdefault(name, content) != content:
                raise UsageError(f"Two different files would both be {name}. One is {path}.")
        return files

    def _name(self, path: Path, argument: Path, tops: set[Path]) -> str:
        inside = [folder for folder in path.parents if folder in tops]
        top = inside[-1] if inside else argument.parent
        if not inside and argument == path and top.name in self._strings:
            top = top.parent  # As in open("data/words.txt").
        elif inside:
            top = next(self._above_package(top, path), top)
        name = path.relative_to(top).as_posix()
        is_run_by_path = "src" in self._strings and self._imported.isdisjoint(self._modules)
        return name if "src" in self._imported or is_run_by_path else name.removeprefix("src/")

    def _above_package(self, top: Path, path: Path) -> Iterator[Path]:
        for folder in (top, *top.parents):
            if folder.name not in self._imported:
                continue
            inner = path.relative_to(folder).parts[0].removesuffix(".py")
            has_namesake = folder.name in self._modules or (folder / folder.name).is_dir()
            if (folder / "__init__.py").is_file():
                if not has_namesake or f"{folder.name}.{folder.name}" in self._imported or any(
                        f"{folder.name}.{module}" in self._imported for module in self._modules):
                    yield folder.parent
            elif not has_namesake and (folder == top or f"{folder.name}.{inner}" in self._imported):
                yield folder.parent
