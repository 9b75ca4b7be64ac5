"""The record on GitHub Actions: a job summary, and annotations on the student's lines."""
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from grader.errors import UsageError
from grader.record import Part, Report
from grader.report.text import account_of_cause, cut, points_of, standing
from grader.score.causes import Cause, group_by_cause

MAX_ANNOTATIONS = 10  # GitHub shows no more errors than this for one step.
MAX_IN_SUMMARY = 30  # With MAX_TEXT, this keeps a summary under GitHub's 1 MiB.
MAX_TEXT = 4000


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def commands_off(stream: TextIO) -> Iterator[None]:
    """Keep the runner from obeying what is printed meanwhile, which may be a student's text."""
    token = os.urandom(16).hex()
    if is_running():
        print(f"::stop-commands::{token}", file=stream, flush=True)
    try:
        yield
    finally:
        if is_running():
            print(f"::{token}::", file=stream, flush=True)


def publish(report: Report, upload: Path, origins: Mapping[str, str]) -> None:
    """Annotate and summarise. `origins` says where in the upload each graded file lay."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    upload = upload.resolve()
    paths = {name: upload if origin == upload.name else upload / origin
             for name, origin in origins.items()}
    in_repository = {name: path.relative_to(workspace).as_posix() for name, path in paths.items()
                     if path.is_relative_to(workspace) and os.path.isfile(path)}
    failures = _failures(report)
    for part, cause in failures[:MAX_ANNOTATIONS]:
        print(_annotation(part, cause, in_repository.get(cause.first.file or "")), flush=True)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8") as summary:
                summary.write("\n".join(_summary(report, failures)) + "\n")
        except OSError as error:
            raise UsageError(f"Cannot write the job summary, {path}: {error.strerror}.") from None


def _failures(report: Report) -> list[tuple[Part, Cause]]:
    """Return what is to be fixed, gates first."""
    causes = [(part, cause) for part in report.parts if part.handed_in
              for cause in group_by_cause(part) if cause.first.status != "not_run"]
    return sorted(causes, key=lambda each: (not each[1].criterion.gate, each[1].first.hidden))


def _annotation(part: Part, cause: Cause, file: str | None) -> str:
    check = cause.first
    # A notebook is graded as one module, whose lines are not those of the file.
    place = {"file": file, "line": check.line if file and file.endswith(".py") else None}
    properties = ",".join(
        f"{key}={_escape(str(value), '%:,')}"
        for key, value in {**place, "title": f"Part {part.id}: {check.name}"}.items() if value)
    return f"::error {properties}::{_escape(cut(account_of_cause(cause), MAX_TEXT), '%')}"


def _escape(text: str, special: str) -> str:
    return re.sub(f"[\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)


def _summary(report: Report, failures: list[tuple[Part, Cause]]) -> Iterator[str]:
    yield f"## Score: {report.score:g}/{report.max_score:g}"
    for part in report.parts:
        yield f"\n**Part {part.id}: {part.title}**: {standing(part)}.\n"
        if part.handed_in:
            yield from _table(part)
    if failures:
        yield "\n### To fix"
    for part, cause in failures[:MAX_IN_SUMMARY]:
        yield _fenced(f"Part {part.id}: {cause.first.name}\n{account_of_cause(cause)}")
    if rest := failures[MAX_IN_SUMMARY:]:
        yield f"\nThe log has {len(rest)} more."
    if report.notes:
        yield "\n### Notes" + _fenced("\n".join(report.notes))


def _table(part: Part) -> Iterator[str]:
    yield "| Criterion | Result | Points |\n|---|---|--:|"
    for criterion in part.criteria:
        unpassed = {check.status for check in criterion.checks if not check.passed}
        result = "passed" if criterion.passed else \
            "more to come" if unpassed == {"pending"} else "**failed**"
        yield f"| {criterion.title} | {result} | {points_of(criterion)} |"


def _fenced(text: str) -> str:
    """Make a student's text a code block that nothing in it can close."""
    text = cut(text, MAX_TEXT)
    fence = "`" * (1 + max(map(len, re.findall("`+", f"`` {text}"))))
    return f"\n{fence}text\n{text}\n{fence}"
