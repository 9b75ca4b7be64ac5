"""Gives verdicts the lines that their checks ran, as a second run has traced them.

A hidden check is not traced: by the lines that it chose to run, code could spell out its inputs.
"""
from collections.abc import Mapping, Sequence
from contextlib import closing

from grader.judge.student import StudentCode
from grader.judge.verdict import OfficialCheck, Verdict
from grader.sandbox.guest.messages import Ran
from grader.sandbox.guest.outline import Function
from grader.sandbox.guest.tracer import RETURNED
from grader.sandbox.host.budget import single_limit
from grader.sandbox.host.failure import StudentError

OUTLINE_SECONDS = 5


def worth_tracing(verdicts: Sequence[Verdict], reveal: bool) -> list[OfficialCheck]:
    """A check that was stopped is not waited for twice. Its stack shows where it was."""
    found = [each for each in verdicts if each.outcome.status in ("passed", "failed")
             and (reveal or not each.check.hidden) and not (each.failure and each.failure.stopped)]
    is_needed = any(not each.outcome.passed for each in found)
    return [each.check.alone() for each in found] if is_needed else []


def with_lines(verdicts: Sequence[Verdict], traced: Mapping[str, Verdict],
               student: StudentCode) -> list[Verdict]:
    """`traced` has the second run's verdicts, by pytest's id."""
    titles = {(function.file, line): function.title for function in _outline(student)
              for line in range(function.first, function.last + 1)}

    def lines_of(verdict: Verdict) -> list[Ran]:
        again = traced.get(verdict.check.node)
        ran = again.ran if again and again.outcome.passed == verdict.outcome.passed else []
        known = {(each.file, each.line) for each in ran}
        stack = [Ran(place.file, place.line, "", RETURNED)
                 for place in (verdict.failure.calls if verdict.failure else [])
                 if (place.file, place.line) not in known]
        return [Ran(each.file, each.line, titles.get((each.file, each.line), ""), each.then)
                for each in (*ran, *stack) if each.file in student.files]

    return [verdict._replace(ran=lines_of(verdict)) for verdict in verdicts]


def _outline(student: StudentCode) -> list[Function]:
    """Read the code in a sandbox of its own, in which none of it has run."""
    files = {name: content for name, content in student.files.items() if name.endswith(".py")}
    try:
        with closing(student.open({})) as sandbox:
            functions: list[Function] = sandbox.call(
                "grader.sandbox.guest.outline:outline", [files], single_limit(OUTLINE_SECONDS),
                list[Function])
    except StudentError:
        return []
    return functions
