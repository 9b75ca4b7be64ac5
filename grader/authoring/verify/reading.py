"""What can be proved by reading code: the checks are all listed, and the stubs fit."""
import ast
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from grader.authoring.new.sources import is_named_as_checks
from grader.course import Course
from grader.course.rubric import Rubric
from grader.judge.part_checks import ALWAYS_LOADED, PartChecks
from grader.read.part_files import course_data, files_for
from grader.read.submission import Submission
from grader.sandbox.host.sandboxes import Sandboxes
from grader.source.guest.definitions import parse_without_magics
from grader.suite.discovery import discover


def unlisted_checks(course: Course, part_id: str, reference: Submission) -> Iterator[str]:
    """Name the files in which pytest finds tests, but which the rubric does not list."""
    part = PartChecks(course, part_id)
    unlisted = {name for name in part.sources if name not in part.rubric.checks
                and Path(name).name not in ALWAYS_LOADED and b"test" in part.sources[name].lower()}
    if not unlisted:
        return
    files = {**files_for(part.rubric, course, reference, course_data(course)), **part.files}
    with closing(Sandboxes(course, trust=True)) as sandboxes:
        found, _ = discover(files, sandboxes, part.libraries,
                            [*filter(is_named_as_checks, unlisted)])
    for name in sorted(unlisted & found.keys()):
        yield f"{name} holds checks that never run: add it to `checks` in rubric.toml."


def signature_faults(rubric: Rubric, starter: Submission, reference: Submission) -> Iterator[str]:
    for file in rubric.interface:
        try:
            stubs, written = (dict(_signatures(_parse(each, file)))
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


def _parse(submission: Submission, file: str) -> ast.Module:
    if file in submission.notebooks:
        return parse_without_magics(submission.files[file].decode().split("\n"))
    return ast.parse(submission.files[file])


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
