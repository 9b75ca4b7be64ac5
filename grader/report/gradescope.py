"""The record as Gradescope's results.json."""
from collections.abc import Iterator, Mapping
from typing import Any, get_args

import msgspec

from grader.course.rubric import Official, Rubric, Visibility
from grader.record import Check, Criterion, Part, Report, first_few
from grader.report.text import account, accounts_by_check, standing
from grader.score.causes import group_by_cause
from grader.score.points import round_points

# Left to itself, Gradescope renders the top-level output as HTML.
AS_TEXT = {"output_format": "text", "test_output_format": "text", "test_name_format": "text",
           "stdout_visibility": "hidden"}
FAULT = ("The autograder failed, through no fault of yours. There is no score, and this does not "
         "count as a submission. Please tell your course staff.")
MAX_FAILURES = 20  # In one entry.
TestResult = dict[str, Any]


def as_results(report: Report, rubrics: Mapping[str, Rubric], extra_data: Any,
               seconds: float) -> bytes:
    lines = [report.problem,
             *(line for part in report.parts for line in _summary(part, rubrics[part.id])),
             *(f"Note: {note}" for note in report.notes)]
    tests = [entry for part in report.parts for entry in (
        _entries(part, rubrics[part.id]) if part.handed_in and not report.problem
        else [_absence(part)])]
    return _encode(score=report.score, output="\n".join(filter(None, lines)), tests=tests,
                   execution_time=round(seconds, 1), extra_data=extra_data)


def as_fault(extra_data: Any) -> bytes:
    """With neither a score nor tests, this is no grade: the run has failed."""
    return _encode(output=FAULT, extra_data=extra_data)


def _encode(**fields: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(fields | AS_TEXT)) + b"\n"


def _summary(part: Part, rubric: Rubric) -> Iterator[str]:
    # A total would give away how the hidden checks went.
    is_told = _visibility_of_total(part, rubric) == "visible" or not part.handed_in
    yield f"Part {part.id}, {part.title}: " + (
        f"{standing(part)}." if is_told else "the total is held back with the hidden checks.")
    if part.submission_number and part.free_submissions_left is not None:
        cost = f" It costs {part.penalty:g} points." if part.penalty else ""
        yield (f"  This is submission {part.submission_number}. "
               f"Free submissions left: {part.free_submissions_left}.{cost}")
    for criterion in part.criteria:
        if criterion.manual and part.handed_in:
            yield f"  {criterion.title} ({criterion.max_score:g} points) is awaiting review."


def _entries(part: Part, rubric: Rubric) -> Iterator[TestResult]:
    """Return entries whose points add up to the part's, but for those that are marked by hand."""
    automatic = [criterion for criterion in part.criteria if not criterion.manual]
    # The cost of a cause would give away how the hidden checks went.
    visibility = _visibility_of_total(part, rubric)
    texts = accounts_by_check(group_by_cause(part, visibility == "visible"))
    for criterion in automatic:
        if isinstance(rubric.criteria.get(criterion.id), Official):
            yield from (_check(part, check, rubric, texts.get(id(check)) or account(check))
                        for check in criterion.checks)
        else:
            title = f"{criterion.title} (gate)" if criterion.gate else criterion.title
            yield _entry(part, title, criterion.passed,
                         _failures(criterion), criterion.score, criterion.max_score)
    if lost := round_points(sum(criterion.score for criterion in automatic) - part.score):
        reasons = [f"The gate \"{each.title}\" failed, which makes the part's score 0."
                   for each in automatic if each.gate and not each.passed]
        if part.penalty:
            reasons.append(f"Submission {part.submission_number} is not free.")
        yield _entry(part, "Points taken off", False, "\n".join(reasons), -lost, 0, visibility)


def _visibility_of_total(part: Part, rubric: Rubric) -> str:
    """Return that of the check which is shown last."""
    return max([rubric.hidden_visibility, *(check.visibility for criterion in part.criteria
                                            for check in criterion.checks if check.visibility)],
               key=get_args(Visibility).index)


def _absence(part: Part) -> TestResult:
    check = part.criteria[0].checks[0]
    return _entry(part, check.name, False, account(check), 0,
                  sum(criterion.max_score for criterion in part.criteria if not criterion.manual))


def _check(part: Part, check: Check, rubric: Rubric, text: str) -> TestResult:
    return _entry(part, f"{check.name} (hidden check)" if check.hidden else check.name,
                  check.passed, text, check.score, check.max_score,
                  check.visibility or rubric.hidden_visibility if check.hidden else "visible")


def _failures(criterion: Criterion) -> str:
    failures = [f"{check.name}\n{account(check)}" for check in criterion.checks if not check.passed]
    return "\n\n".join(first_few(failures, MAX_FAILURES))


def _entry(part: Part, name: str, passed: bool, output: str, score: float, max_score: float,
           visibility: str = "visible") -> TestResult:
    return {"name": f"Part {part.id}: {name}", "status": "passed" if passed else "failed",
            "score": score, "max_score": max_score, "output": output, "visibility": visibility}
