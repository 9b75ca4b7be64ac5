"""Reads a source notebook of Otter Assign's."""
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nbformat import NotebookNode, v4

from grader.authoring.new.markers import without_regions, without_solutions
from grader.authoring.notebook.otter_tests import add_tests, settings_in
from grader.authoring.notebook.source import Answer, Source, cell_like, points_in
from grader.errors import UsageError

BOUNDARY = re.compile(
    r"(?i)#\s+(?:(begin|end)\s+(question|prompt|solution|tests)|assignment\s+config)")
FENCE = re.compile(r"(?ms)^ *```otter *\n(.*?)^ *``` *$")
OLD_FORMAT = re.compile(r"(?m)^```\s*\n\s*BEGIN (QUESTION|ASSIGNMENT)")
IGNORED = re.compile(r"(?i)##\s*ignore\s*##|#\s*ignore")
ANSWER_HERE = "_Type your answer here, replacing this text._"
SEEDING = ("__import__('random').seed({0})\n"
           "if 'numpy' in __import__('sys').modules: __import__('numpy').random.seed({0})")
LOCKED = {"editable": False, "deletable": False}


def is_source(cells: Sequence[NotebookNode]) -> bool:
    return any(_boundary(cell) or OLD_FORMAT.search(cell.source) for _, cell in _unfenced(cells))


def read(cells: Sequence[NotebookNode]) -> Source:
    reader = _Reader()
    for number, cell in _unfenced(cells):
        try:
            reader.take(cell)
        except UsageError as error:
            raise UsageError(f"cell {number}: {error}") from None
    return reader.finish()


def _unfenced(cells: Sequence[NotebookNode]) -> Iterator[tuple[int, NotebookNode]]:
    """A Markdown fence that is labelled otter counts as a raw cell."""
    for number, cell in enumerate(cells, 1):
        if cell.cell_type != "markdown" or not FENCE.search(cell.source):
            yield number, cell
            continue
        for index, text in enumerate(FENCE.split(cell.source)):
            if text.strip():
                yield number, (v4.new_raw_cell(text) if index % 2
                               else cell_like(cell, [text.strip()]))


def _boundary(cell: NotebookNode) -> re.Match[str] | None:
    return BOUNDARY.match(cell.source) if cell.cell_type == "raw" else None


class _Reader:
    def __init__(self) -> None:
        self._source = Source()
        self._settings: dict[str, Any] = {}
        self._blocks: list[str] = []  # Those that are open.
        self._question: dict[str, Any] = {}
        self._tests: list[NotebookNode] = []
        self._names: set[str] = set()
        self._has_prompt = False
        self._add(v4.new_code_cell("import self_check", metadata=LOCKED))

    def take(self, cell: NotebookNode) -> None:
        if IGNORED.match(cell.source):
            return
        if OLD_FORMAT.search(cell.source) and not self._names:
            raise UsageError("Otter's format from before version 4 is not supported. Convert it "
                             "with `python -m otter.assign.v0.convert` of Otter 4")
        if not (boundary := _boundary(cell)):
            self._take_content(cell)
        elif not boundary[1]:
            self._settings |= _supported(settings_in(cell.source))
            self._source.seeding = _seeding(self._settings)
        elif boundary[1].lower() == "begin":
            self._begin(boundary[2].lower(), cell)
        elif self._blocks[-1:] != [boundary[2].lower()]:
            raise UsageError(f"{boundary[0]} does not end the block that is open")
        elif self._blocks.pop() == "question":
            self._end_question()

    def finish(self) -> Source:
        if self._blocks:
            raise UsageError(f"the last {self._blocks[-1]} block has no end")
        source, grading = self._source, _table(self._settings, "generate")
        source.given = [*map(str, self._settings.get("files") or [])]
        source.secret = [*map(str, self._settings.get("autograder_files") or [])]
        tests = source.public + source.hidden
        total = sum(test.points for test in tests if test.title)
        if total and grading.get("points_possible") is not None:
            for test in tests:
                test.points *= points_in(grading["points_possible"]) / total
        return source

    def _begin(self, block: str, cell: NotebookNode) -> None:
        if self._blocks != ([] if block == "question" else ["question"]):
            raise UsageError(f"a {block} block cannot begin here")
        self._blocks.append(block)
        self._has_prompt |= block == "prompt"
        if block == "question":
            self._question, self._tests, self._has_prompt = settings_in(cell.source), [], False
            name = self._question["name"] = str(self._question.get("name", ""))
            if not name or name in self._names:
                raise UsageError("the question needs a name of its own")
            self._names.add(name)

    def _take_content(self, cell: NotebookNode) -> None:
        block = self._blocks[-1] if self._blocks else ""
        if block == "tests":
            self._tests += [cell] if cell.cell_type == "code" and cell.source.strip() else []
            return
        if re.search(r"(?m)# ?(BEGIN )?PLUGIN", cell.source) and cell.cell_type == "code":
            raise UsageError("Otter's plugins are not supported")
        lines = [line for line in without_regions(cell.source.split("\n"), "# BEGIN IGNORE",
                                                  "# END IGNORE")
                 if not line.rstrip().endswith("# IGNORE")]
        solved = cell_like(cell, lines)
        if cell.cell_type == "code":
            self._add(solved, cell_like(cell, self._without_solutions(lines)))
        elif block != "solution" or "otter_include" in cell.metadata.get("tags", []):
            self._add(solved)
        else:
            self._source.solved.append(solved)
            if not self._has_prompt and self._question.get("manual"):
                self._source.released.append(v4.new_markdown_cell(ANSWER_HERE))
                self._has_prompt = True

    def _without_solutions(self, lines: list[str]) -> Iterator[str]:
        """A marked solution goes even from outside a solution block, where Otter leaves it."""
        seed = _table(self._settings, "seed")
        for line in without_solutions(lines):
            if seed.get("variable") and (found := re.match(
                    rf"\s*{re.escape(seed['variable'])}\s*=(?!=)", line)):
                line = f"{found[0]} {seed.get('student_value')}"
            yield line

    def _end_question(self) -> None:
        question, source = self._question, self._source
        name, known = question["name"], len(source.public)
        if question.get("manual"):
            source.answers.append(Answer(name, f"{name}, cell {len(source.released)}",
                                         points_in(question.get("points") or 0)))
        if not self._tests:
            return
        is_doctest = _table(self._settings, "tests").get("ok_format", True)
        add_tests(source, question, self._tests, "doctest" if is_doctest else "function")
        if question.get("check_cell", True) and source.public[known:]:
            self._add(v4.new_code_cell(f'self_check.check("{name}")', metadata=LOCKED))
        else:
            for cells in (source.released, source.solved):
                cells[-1].metadata.setdefault("otter", {}).setdefault("tests", []).append(name)

    def _add(self, solved: NotebookNode, released: NotebookNode | None = None) -> None:
        self._source.solved.append(solved)
        self._source.released.append(released or cell_like(solved, [solved.source],
                                                           **solved.metadata))


def _table(settings: Mapping[str, Any], key: str) -> dict[str, Any]:
    """Otter takes `true` for a table with nothing set."""
    return table if isinstance(table := settings.get(key), dict) else {}


def _seeding(settings: Mapping[str, Any]) -> tuple[str, str]:
    seed, grading = _table(settings, "seed"), _table(settings, "generate")
    variable = seed.get("variable") or grading.get("seed_variable")
    public, hidden = ("" if value is None else f"{variable} = {value}" if variable else
                      SEEDING.format(value) for value in (
                          seed.get("student_value"),
                          seed.get("autograder_value", grading.get("seed"))))
    return public, hidden


def _supported(settings: dict[str, Any]) -> dict[str, Any]:
    """The keys that are passed over concern PDFs, uploads and set-up, and change no score."""
    grading = _table(settings, "generate")
    for key in ("plugins", "config_file", "student_files", "score_threshold", "grade_from_log"):
        if settings.get(key) or grading.get(key):
            raise UsageError(f"Otter's `{key}` is not supported")
    return settings
