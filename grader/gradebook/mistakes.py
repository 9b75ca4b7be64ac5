"""Tells one mistake from another by what the checks saw, which no style of coding changes."""
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from grader.gradebook.digests import digest_of
from grader.gradebook.records import PartResult, PartRules
from grader.record import Check, Part
from grader.score.causes import Cause, group_by_cause
from grader.source.slip import without_slip

RAISED = re.compile(r"^(\w+(?:Error|Exception))\b", re.MULTILINE)
STYLE_CODE = re.compile(r"\b[CEFNW]\d{3}\b")
SHARES = re.compile(r"([\d.]+)% +([\d.]+)%$", re.MULTILINE)  # Of draws: expected, and observed.
DATA = re.compile(r"['\"\[].*|\d")
NOISE = 3  # Percentage points.
Signature = dict[str, str]  # By what a check asked: how the code failed. Both are digests.
Member = TypeVar("Member")


class Failed(NamedTuple):
    name: str  # The check's, or its criterion's where checks differ between students.
    alias: str  # Another name that staff may search for.
    cause: str  # The key of the cause that this check shows best, if there is one.
    is_traced: bool  # To a function or a file, which tells it from the student's other bugs.


def failures_in(result: PartResult, rules: PartRules) -> list[Failed]:
    if result.problem or not result.part.handed_in:
        return []
    part = for_staff(result)
    # A student's own test fails for a bug that the official checks show, or one of its own.
    causes = {id(cause.first): cause.key for cause in group_by_cause(part)
              if cause.criterion.id not in rules.self_tests}
    return [Failed(*((check.name, check.id) if criterion.id in rules.official
                     else (criterion.title, check.name)), causes.get(id(check), ""),
                   bool(check.function or check.file))
            for criterion in part.criteria if not (criterion.passed or criterion.manual)
            for check in criterion.checks if check.status in ("failed", "not_written")]


def for_staff(result: PartResult) -> Part:
    """Return a copy of the part in which hidden checks show their inputs and errors."""
    def revealed(check: Check, full: Check | None) -> Check:
        if not full:
            return check
        where = full if full.file else check
        return replace(check, message=full.message, file=where.file, line=where.line,
                       function=where.function, suspects=where.suspects,
                       cause=full.cause or check.cause)

    return replace(result.part, criteria=[
        replace(criterion, checks=[revealed(check, told.get(place))
                                   for place, check in enumerate(criterion.checks)])
        if (told := result.revealed.get(criterion.id)) else criterion
        for criterion in result.part.criteria])


def mistakes_in(result: PartResult, rules: PartRules) -> dict[str, Cause]:
    """Return the causes of a part's failures, each by its first check or its stub."""
    if result.problem or not result.part.handed_in:
        return {}
    return {_short(cause.first.name if cause.first.status == "failed" else cause.key): cause
            for cause in group_by_cause(for_staff(result)) if cause.first.status != "not_run"
            and (cause.criterion.id in rules.official or not cause.criterion.max_score)}


def signature_of(cause: Cause) -> Signature:
    if cause.first.status != "failed":
        return {"stub": ""}
    signature = {}
    for check in cause.checks:
        if check.status == "failed":
            message = without_slip(check.message).partition("\nprinted:")[0]
            asked, _, actual = message.partition("\nactual:")
            signature[_short(check.name, actual and asked)] = _short(actual or _symptom(message))
    return signature


def split_by_signature(members: Iterable[tuple[Member, Signature]]) -> list[list[Member]]:
    """Join those who give one wrong answer alike, and answer no question differently.

    They need not fail just the same checks: style, or a check's random inputs, may decide that.
    """
    groups: list[tuple[Signature, list[Member]]] = []
    having: dict[tuple[str, str], set[int]] = defaultdict(set)
    for member, signature in members:
        alike = sorted({place for answer in signature.items() for place in having[answer]})
        agreeing = (place for place in alike if all(
            groups[place][0].get(asked, how) == how for asked, how in signature.items()))
        place = next(agreeing, len(groups))
        if place == len(groups):
            groups.append(({}, []))
        groups[place][0].update(signature)
        groups[place][1].append(member)
        for answer in signature.items():
            having[answer].add(place)
    return [group for _, group in groups]


def _symptom(message: str) -> object:
    """Leave out what is the student's own: their lines and words, and the luck of a draw."""
    if shares := SHARES.findall(message):
        gaps = [float(observed) - float(expected) for expected, observed in shares]
        return ([(gap > NOISE) - (gap < -NOISE) for gap in gaps],
                [float(observed) > 0 for _, observed in shares])
    return (RAISED.findall(message) or STYLE_CODE.findall(message)[:1]
            or [DATA.sub("", line) for line in message.splitlines() if ".py:" not in line])


def _short(*things: object) -> str:
    return digest_of(*things)[:8]
