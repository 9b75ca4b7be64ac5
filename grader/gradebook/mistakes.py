"""Tells one mistake from another by what the checks saw, which no style of coding changes."""
import re

from msgspec.structs import replace

from grader.causes import Cause, group_by_cause
from grader.gradebook.records import PartRules, Result
from grader.gradebook.store import digest_of
from grader.record import Check, Part

RETURNED = re.compile(r"^actual: +(.*)", re.MULTILINE)
RAISED = re.compile(r"^(\w+(?:Error|Exception))\b", re.MULTILINE)
STYLE_CODE = re.compile(r"\b[CEFNW]\d{3}\b")


def for_staff(result: Result) -> Part:
    """Return a copy of the part in which hidden checks show their inputs and errors."""
    def revealed(check: Check, full: Check | None) -> Check:
        if not full:
            return check
        where = full if full.file else check
        return replace(check, message=full.message, file=where.file, line=where.line,
                       function=where.function)

    return replace(result.part, criteria=[
        replace(criterion, checks=[revealed(check, told.get(place))
                                   for place, check in enumerate(criterion.checks)])
        if (told := result.revealed.get(criterion.id)) else criterion
        for criterion in result.part.criteria])


def mistakes_in(result: Result, rules: PartRules) -> dict[str, Cause]:
    """Return the causes of a part's failures, each under a key that others' like it share."""
    if result.problem or not result.part.handed_in:
        return {}
    return {digest_of(_signs(cause, rules))[:12]: cause
            for cause in group_by_cause(for_staff(result))
            if cause.first.status != "not_run" and not cause.criterion.manual
            and cause.criterion.id not in rules.self_tests}


def _signs(cause: Cause, rules: PartRules) -> object:
    first, criterion = cause.first, cause.criterion.id
    if first.status == "not_written":
        return first.message
    if criterion == "style":
        return criterion, STYLE_CODE.findall(first.message)[:1]
    if criterion not in rules.official:
        return criterion, first.name, RAISED.findall(first.message)
    return (sorted(check.name for check in cause.checks if check.status == "failed"),
            RETURNED.findall(first.message) or RAISED.findall(first.message))
