"""What can be proved by reading: the handout, the stubs and the rubric agree."""
import ast
import math
import re
from collections.abc import Iterator

from grader.course import Course
from grader.course.rubric import GATES, Rubric
from grader.read.submission import Submission

RUBRIC_ROW = re.compile(r"^\| *`(\w+)` *\| *(\d+(?:\.\d+)?) *\|", re.MULTILINE)
STATED_TOTAL = re.compile(r"Part \w+ is worth (\d+(?:\.\d+)?) points")


def handout_faults(course: Course, part_id: str) -> Iterator[str]:
    """Compare rubric.toml with the handout's table that has a row for `compile`, and its total."""
    rubric, path = course.rubrics[part_id], course.root / "assignment" / part_id / "handout.md"
    if not path.is_file():
        yield f"assignment/{part_id}/handout.md is missing."
        return
    text = path.read_text("utf-8-sig", errors="replace")
    tables = (dict(RUBRIC_ROW.findall(paragraph)) for paragraph in text.split("\n\n"))
    promised = next((table for table in tables if "compile" in table), {})
    points = dict.fromkeys(GATES, 0.0) | {id_: rule.points for id_, rule in rubric.criteria.items()}
    for id_ in points | promised:
        if id_ not in promised:
            yield f"The handout's rubric has no row that begins: | `{id_}` | {points[id_]:g} |"
        elif id_ not in points:
            yield f"`{id_}` is in the handout's rubric, but not in rubric.toml."
        elif float(promised[id_]) != points[id_]:
            yield f"`{id_}` has {promised[id_]} in the handout, and {points[id_]:g} in rubric.toml."
    for total in STATED_TOTAL.findall(text):
        if not math.isclose(float(total), rubric.points):
            yield f"The handout's total is {total}, but the criteria add up to {rubric.points:g}."


def unlisted_checks(course: Course, part_id: str) -> Iterator[str]:
    for path in sorted((course.official / part_id).glob("*.py")):
        if path.name not in course.rubrics[part_id].checks and b"\n@check(" in path.read_bytes():
            yield f"{path.name} holds checks that never run: add it to `checks` in rubric.toml."


def signature_faults(rubric: Rubric, starter: Submission, reference: Submission) -> Iterator[str]:
    for file in rubric.interface:
        try:
            stubs, written = (dict(_signatures(ast.parse(each.files[file])))
                              for each in (starter, reference))
        except (KeyError, SyntaxError):
            yield f"{file} is missing or has a syntax error, in the starter or the reference."
            continue
        for name in stubs | written:
            if name in stubs and name in written:
                if stubs[name] != written[name]:
                    yield (f"{file}: {name} differs.\nstarter:   {stubs[name]}\n"
                           f"reference: {written[name]}")
            elif not _is_private(name):
                owner = "starter" if name in stubs else "reference"
                yield f"{file}: {name} is only in the {owner}."


def _signatures(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, str]]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _signatures(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            decorators = "".join(f"@{ast.unparse(each)} " for each in node.decorator_list)
            result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
            yield prefix + node.name, f"{decorators}{node.name}({ast.unparse(node.args)}){result}"


def _is_private(name: str) -> bool:
    return any(word.startswith("_") and not word.endswith("__") for word in name.split("."))
