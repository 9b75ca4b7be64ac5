"""What the source shows without being run: that each file is there, its syntax and its style."""
import math
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from grader.course import Course
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.read.submission import Submission
from grader.record import Check, first_few, plain, verdict
from grader.sandbox.guest.imports import TEST_LIBRARIES, comes_with, what_is_allowed
from grader.sandbox.host.budget import Budget
from grader.sandbox.host.failure import quote_line
from grader.sandbox.host.fork_server import library_folders
from grader.source.guest.forbidden import Use, kind_of
from grader.source.inspector import Inspector
from grader.source.style_hints import StyleFault, style_hint

MAX_FAULTS_SHOWN = 8
SYNTAX_HINT = "Python cannot read this file. Look at the line shown, and at the one before it."
TANGLED_HINT = "Split it into smaller functions, and keep data in .txt files."
STYLE_HINT = "Fix each line shown. A `# noqa` comment is ignored."
FORBIDDEN_HINT = "Do that step without it. The handout says what this task rules out."
NOTEBOOK_HINT = "Restart the notebook and run it from the top, then fix the cell shown."
INDENT_ERRORS = ("TabError", "IndentationError")
TOO_TANGLED = "This file is too large or too deeply nested to be checked."


class SourceReader:
    """Reads each file once, however many parts it belongs to."""

    def __init__(self, inspector: Inspector, course: Course, submission: Submission) -> None:
        self._inspector, self._policy, self._submission = inspector, course.policy, submission
        self._files = {name: content for name, content in submission.files.items()
                       if name.endswith(".py")}
        self._course = course
        self._libraries: dict[str, list[str]] = {}  # By file: those that it imports.
        self.notes: list[str] = []
        self.reaches: dict[str, list[str]] = {}  # By part: lines that reach for the grader.
        self._reach_lines: dict[str, list[int]] = {}  # By file.
        self._answers: dict[tuple[Any, ...], Any] = {}

    def gates(self, part_id: str) -> dict[str, list[Check]]:
        """Check the part's files and the helper modules that they import."""
        rubric = self._course.rubrics[part_id]
        self._budget = Budget(self._policy.limits.test_seconds, self._policy.limits.part_seconds)
        names = [name for name in rubric.needed
                 if name not in rubric.optional or self._submission.has(name)]
        compiled, styled = [], []
        for name in names:
            check, imports = self._compile(name)
            names += [helper for helper in imports if helper not in names]
            compiled.append(check)
            is_styled = rubric.style != "off" and name not in rubric.given
            if is_styled and name in self._files and check.hint != SYNTAX_HINT:
                styled.append(self._style(name, rubric))
        self._note_unlisted_libraries(part_id, names)
        self.reaches[part_id] = [f"{name}:{line}" for name in names if name not in rubric.given
                                 for line in self._reach_lines.get(name, [])[:1]]
        gates = {"compile": compiled, "style": styled}
        if rubric.forbidden:
            gates["forbidden"] = self._forbidden(part_id, rubric)
        return gates

    def _forbidden(self, part_id: str, rubric: Rubric) -> list[Check]:
        """Look in the student's own code, and what it imports. Their tests may use anything."""
        if unknown := [rule for rule in rubric.forbidden if not kind_of(rule)]:
            raise GraderError(f"Part {part_id} forbids {unknown[0]!r}, which is no built-in or "
                              'statement. Write "sorted", "while", ".sort" for a method, '
                              '"import heapq" or "math.sqrt".')
        names = [name for name in rubric.needed if name in self._files and name not in rubric.tests]
        for name in names:
            names += [helper for helper in self._compile(name)[1] if helper not in names]
        names = [name for name in names if name not in rubric.given]
        found = self._ask("forbidden:forbidden_uses", tuple(names), tuple(rubric.forbidden))
        if found is None:
            return [verdict(names[0], TOO_TANGLED, TANGLED_HINT, file=names[0])]
        uses = list(map(Use._make, found))
        self.notes += [plain(f"{use.file}:{use.line} calls `{use.rule}`, which part {part_id} "
                             "forbids. It may be your own method of that name, so it costs "
                             "nothing unless staff decide otherwise.")
                       for use in uses if not use.is_sure][:MAX_FAULTS_SHOWN]
        checks = []
        for name in names:
            faults = [use for use in uses if use.file == name and use.is_sure]
            lines = [f"This task does not allow {kind_of(use.rule)}.\n"
                     + quote_line(self._files, name, use.line) for use in faults]
            checks.append(verdict(name, _listed(lines), FORBIDDEN_HINT, file=name,
                                  line=faults[0].line if faults else None))
        return checks

    def _note_unlisted_libraries(self, part_id: str, names: list[str]) -> None:
        """Name them even where only a hidden check, or a notebook's function, meets the import."""
        rubric, listed = self._course.rubrics[part_id], self._course.libraries(part_id)
        # If one of these is missing, a gate says so.
        expected = {name.partition("/")[0].removesuffix(".py") for name in rubric.needed}
        for name in names:
            may_be_test = name in rubric.tests or rubric.tests and name not in rubric.needed
            allowed = listed + TEST_LIBRARIES if may_be_test else listed
            if unlisted := [library for library in self._libraries.get(name, [])
                            if library.lstrip("_") not in allowed and library not in expected
                            and not comes_with(library, listed, library_folders())]:
                notebook = self._submission.notebooks.get(name)
                shown = notebook.name if notebook else name
                self.notes.append(plain(
                    f"{shown} imports {', '.join(unlisted)}, which fails in the grader. In part "
                    f"{part_id} it may import only {what_is_allowed(allowed)}.", 400))

    def _compile(self, name: str) -> tuple[Check, list[str]]:
        if fault := self._submission.faults.get(name):
            return verdict(name, fault, "Hand in one ordinary file of this name.", file=name), []
        if name not in self._submission.files:
            problem = " ".join([f"{name} is missing.", *self._submission.near_name_hints([name])])
            return verdict(name, problem, "Hand it in, under exactly this name.", file=name), []
        if name not in self._files:
            return verdict(name), []
        found: Any = self._ask("inspector:examine", name) or (TOO_TANGLED, 0, [], [], [])
        error, line, imports, self._libraries[name], self._reach_lines[name] = found
        problem = f"{error}\n{quote_line(self._files, name, line)}".strip()
        if error.startswith(INDENT_ERRORS) and (tabbed := _line_with_tab(self._files[name], line)):
            problem = (f"Line {tabbed} is indented with a tab, and others with spaces. They look "
                       "alike, but Python cannot mix them. Indent with spaces alone, or try "
                       f"`make format`.\n{problem}")
        return verdict(name, problem, SYNTAX_HINT, file=name, line=line or None), imports

    def _style(self, name: str, rubric: Rubric) -> Check:
        style = self._policy.style
        ignored = list(rubric.style_ignore)
        if PurePosixPath(name).name.startswith("test_"):
            ignored += style.ignore_in_tests
        found = self._ask("style:style_faults", name, style.max_line_length)
        if found is None:
            return replace(verdict(name, TOO_TANGLED, TANGLED_HINT, file=name), max_score=math.inf)
        faults = [fault for fault in map(StyleFault._make, found)
                  if not fault.code.startswith(tuple(ignored))]
        is_notebook = name in self._submission.notebooks
        if is_notebook:
            faults = [fault for fault in faults
                      if fault.code.startswith(tuple(style.only_in_notebooks))]
        lines = [f"{name}:{fault.line}:{fault.column}: {fault.code} {fault.text}\n"
                 f"    {style_hint(fault.code)}" for fault in faults]
        check = verdict(name, _listed(lines), NOTEBOOK_HINT if is_notebook else STYLE_HINT,
                        file=name, line=faults[0].line if faults else None)
        return replace(check, max_score=len(faults))

    def _ask(self, function: str, *args: Any) -> Any:
        question = (function, *args)
        if question not in self._answers:
            limit = self._budget.limit()
            self._answers[question] = self._inspector.ask(self._files, function, args, limit)
        return self._answers[question]


def _listed(faults: list[str]) -> str:
    return "\n".join(first_few(faults, MAX_FAULTS_SHOWN))


def _line_with_tab(content: bytes, near: int) -> int:
    """In a file that is indented in both ways, return the nearest line that has a tab."""
    indents = [line[:-len(line.lstrip())] for line in content.splitlines()]
    tabbed = [number for number, indent in enumerate(indents, 1) if b"\t" in indent]
    is_mixed = tabbed and any(b" " in indent for indent in indents)
    return min(tabbed, key=lambda number: abs(number - near)) if is_mixed else 0
