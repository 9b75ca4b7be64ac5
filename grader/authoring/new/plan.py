"""Decides what students hand in, what they are given, and what they may import."""
import ast
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from grader.authoring.draft import Draft
from grader.authoring.new import sources
from grader.authoring.new.finding import find_checks
from grader.authoring.new.libraries import libraries_of
from grader.authoring.new.markers import stub_by_markers
from grader.authoring.new.materials import Materials
from grader.authoring.new.sources import imports_in, parse
from grader.authoring.new.stubs import Stub
from grader.errors import UsageError
from grader.files import module_name
from grader.formatting.ruff import lay_out
from grader.judge.part_checks import is_hidden, mixed_files, public_files
from grader.pack.zips import Files

Trees = dict[str, ast.Module]  # By file.


def draft_of_files(root: Path, materials: Materials) -> Draft:
    return _PartFiles(materials, find_checks(root, materials)).draft()


class _PartFiles:
    """The files of a part. `solution`, `tests` and `starter` are what the course will hold."""

    def __init__(self, materials: Materials, checks: list[str]) -> None:
        self.solution, self.tests, self.starter = (dict(files) for files in materials[:3])
        self.checks = checks
        # A text with doctests in it is a check, wherever it came from.
        self.tests |= {file: self.solution.pop(file) for file in checks
                       if file not in self.tests and not file.endswith(".py")}
        self._in_tests = _trees(self.tests)
        borrowed = self._helpers_of_the_solution()
        self._in_solution = _trees(self.solution)
        self._marked = {file: stub for file in self._in_solution
                        if (stub := stub_by_markers(file, self.solution[file])) is not None}
        self.starter = {file: content for file, content in self.starter.items()
                        if file not in self._marked or content != self.solution[file]}
        self._imported = _imports(self._in_tests)
        self._strings = {text for tree in self._in_tests.values()
                         for text in sources.strings_in(tree)}
        self._tested = [file for file in self._in_solution if self._is_tested(file)]
        self._data = self._data_of_the_solution()
        self.given = sorted({*borrowed, *filter(self._is_given, self.solution)})
        self.starter |= {file: self.solution[file] for file in self.given}
        required = self._own_files()
        self.optional = self._optional_files(required)
        self.files = required + self.optional
        self.uses = [file for file in self.given if file in self._tested and file not in borrowed
                     and not self._is_only_read(file)]
        # The checks read data from a copy of their own, which no student's code can change.
        self.tests |= {file: self.solution[file] for file in self.given
                       if file in self._tested and file not in self.uses}

    def draft(self) -> Draft:
        derived, shown = self._derive_stubs(), public_files(self.tests, self.checks)
        secret = sorted(self.tests.keys() - shown.keys())  # No kit holds these.
        secret += [f"the hidden tests in {file}" for file in mixed_files(self.tests)
                   if file in shown]
        return Draft(self.solution, self.tests, self.starter, self._rubric(), None, self.given,
                     sorted(shown), secret, derived, self._possible_answers(shown))

    def _possible_answers(self, shown: Files) -> list[str]:
        """Return the public files that define a name which students are to write."""
        asked = {name for file in self.files if file in self._in_solution
                 for name in _definitions(self._in_solution[file])}
        return [file for file in sorted(shown) if file in self._in_tests and file not in self.given
                and asked & _definitions(parse(shown[file]))]

    def _rubric(self) -> dict[str, Any]:
        return {"files": self.files, "optional": self.optional, "uses": self.uses,
                "given": self.given, "scripts": list(filter(self._is_script, self.files)),
                "checks": self.checks} | libraries_of(self.solution, self.tests, self.starter)

    def _helpers_of_the_solution(self) -> list[str]:
        """Move in the modules that came with the tests, but that the solution imports."""
        moved: list[str] = []
        while more := [file for file in self._in_tests if file not in self.solution
                       and not is_hidden(file) and module_name(file) in _imports(
                           _trees(self.solution))]:
            self.solution |= {file: self.tests[file] for file in more}
            moved += more
        return moved

    def _is_tested(self, file: str) -> bool:
        """Say whether a test imports a module, or names it in order to run or patch it."""
        module = module_name(file)
        return module in self._imported or file in self.checks or any(
            text == module or text.startswith(f"{module}.") or text.endswith(f"/{file}")
            or text == file for text in self._strings)

    def _data_of_the_solution(self) -> set[str]:
        """Return its packages' data, what its code names, and what that names in its turn."""
        packages = {file.partition("/")[0] for file in self._in_solution if "/" in file}
        data = [file for file in self.solution if file not in self._in_solution
                and not is_hidden(file)]
        used = [file for file in data if _is_opened(file, self._in_solution)
                or file.partition("/")[0] in packages and not file.endswith((".md", ".rst"))]
        for file in used:  # As one template extends another, or links to a style sheet.
            text = self.solution[file].decode(errors="replace")
            used += [other for other in data
                     if other not in used and PurePosixPath(other).name in text]
        return set(used)

    def _optional_files(self, required: list[str]) -> list[str]:
        """Return the other public modules of its packages, and data that only the tests name."""
        packages = {file.partition("/")[0] for file in required if "/" in file}
        others = sorted(self.solution.keys() - {*required, *self.given, *self.tests})
        return [file for file in others if (
            file.partition("/")[0] in packages and _has_code(self._in_solution[file])
            and not re.search(r"/_(?!_)", file) if file in self._in_solution
            else not is_hidden(file) and _is_opened(file, self._in_tests))]

    def _is_given(self, file: str) -> bool:
        content, tree = self.solution[file], self._in_solution.get(file)
        if file in self._marked:
            return False
        if file in self.starter:
            is_same = self.starter[file].splitlines() == content.splitlines()
            return is_same and (tree is None or _has_code(tree) and "__init__" not in file)
        if tree is None:
            return file in self._data
        return (sources.is_data_module(tree) and file in self._tested
                and module_name(file) in _imports(self._in_solution))

    def _is_only_read(self, file: str) -> bool:
        """Say whether the tests take values from a module, and never change it."""
        module = module_name(file)
        is_held = any(isinstance(node, ast.Import) and module in imports_in([node])
                      for tree in self._in_tests.values() for node in ast.walk(tree))
        is_patched = any(text.startswith(f"{module}.") for text in self._strings)
        return sources.is_data_module(self._in_solution[file]) and not (
            is_held or is_patched or "/" in file)

    def _own_files(self) -> list[str]:
        """Return what must be handed in. A helper that no test names is the student's choice."""
        def is_work(file: str) -> bool:
            return file not in self.given and _has_code(self._in_solution[file])

        modules = list(filter(is_work, self._tested)) or list(filter(is_work, self._in_solution))
        if not modules:
            raise UsageError("The starter is the same as the solution, so students would have "
                             "nothing to write. Leave out --starter, and stubs are derived.")
        if reserved := [file for file in modules if module_name(file).split(".")[0] == "grader"]:
            raise UsageError(f"Rename {reserved[0]}: the name `grader` belongs to this program.")
        answers = [file for file in self.solution if file in self.starter
                   and file not in self._in_solution and file not in self.given
                   and (_is_opened(file, self._in_solution) or _is_opened(file, self._in_tests))]
        return sorted(modules) + sorted(answers)

    def _is_script(self, file: str) -> bool:
        """Say whether a right answer may do its work as soon as it is imported."""
        if file not in self._in_solution or file.endswith("__init__.py") or file in self.checks:
            return False
        at_import = {name for test, tree in self._in_tests.items()
                     for name in imports_in(sources.top_level(tree), test)}
        return module_name(file) not in at_import and (
            module_name(file) not in self._imported
            or sources.works_at_import(self._in_solution[file]))

    def _derive_stubs(self) -> list[str]:
        """Write a stub for each module that the starter lacks, and for those that it imports."""
        examples = re.findall(rb"(?m)^\s*(?:>>>|\.\.\.) (.*)",
                              b"\n".join([*self.solution.values(), *self.tests.values()]))
        tested = {*_names_used(self._in_tests),
                  *re.findall(r"\w+", b" ".join(examples).decode(errors="replace"))}
        own = {module_name(file).partition(".")[0] for file in self._in_solution}
        lacking = [file for file in self._in_solution if file not in self.starter]
        wanted = {file for file in lacking if file in self.files or file.endswith("__init__.py")
                  and any(each.startswith(file[:-len("__init__.py")]) for each in self.files)}
        while True:
            stubs = {file: parse(self._marked[file]) if file in self._marked
                     else Stub(file, self.solution[file], tested, own).tree() for file in wanted}
            imported = _imports(stubs)
            more = {file for file in lacking if module_name(file) in imported}
            names = {name.rpartition(".")[2] for name in imported if name.split(".")[0] in own}
            if more <= wanted and names <= tested:
                break
            wanted, tested = wanted | more, tested | names
        for file, tree in stubs.items():
            text = ast.unparse(tree)
            if self._is_script(file) and file in self.files and not _has_code(tree) \
                    and file not in self.optional:
                guard = "" if module_name(file) in self._imported else 'if __name__ == "__main__": '
                text += f"\n{guard}raise NotImplementedError({file!r})"
            shebang = re.findall(rb"\A#![^\r\n]*", self.solution[file])
            self.starter[file] = b"\n".join([*shebang, lay_out(text + "\n", 100).encode()])
        self.starter |= {file: self._marked[file] for file in stubs if file in self._marked}
        return sorted(stubs)


def _trees(files: Files) -> Trees:
    return {name: parse(content) for name, content in files.items() if name.endswith(".py")}


def _imports(trees: Trees) -> set[str]:
    return {name for file, tree in trees.items() for name in imports_in(ast.walk(tree), file)}


def _definitions(tree: ast.Module) -> set[str]:
    return {node.name for node in tree.body if isinstance(node, (sources.Function, ast.ClassDef))}


def _has_code(tree: ast.Module) -> bool:
    return len(tree.body) > (1 if ast.get_docstring(tree) else 0)


def _is_opened(file: str, trees: Trees) -> bool:
    """Say whether a string in the code names a data file, or the folder that holds it."""
    path = PurePosixPath(file)
    words = {word for tree in trees.values() for text in sources.strings_in(tree)
             for word in re.split(r"[/\\]", text)}
    return not words.isdisjoint([*path.parts, path.stem, f"*{path.suffix}"])


def _names_used(tests: Trees) -> Iterator[str]:
    """Yield every name by which a test could reach something in the solution."""
    for tree in tests.values():
        nodes = list(ast.walk(tree))
        imported = [node.name for node in nodes if isinstance(node, ast.alias)]
        yield from imported
        for node in nodes:
            if isinstance(node, ast.Attribute):
                yield node.attr
            elif isinstance(node, ast.Name) and "*" in imported:
                yield node.id
            elif isinstance(node, ast.Call) and re.search("attr|patch", ast.unparse(node.func)):
                yield from (each.value.rpartition(".")[2] for each in node.args
                            if isinstance(each, ast.Constant) and isinstance(each.value, str))
