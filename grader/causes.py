"""Groups a part's failures by cause, so that every output tells each cause once."""
from typing import NamedTuple

from grader.record import Check, Criterion, Part

OPEN = ("failed", "not_written", "not_run")


class Cause(NamedTuple):
    key: str  # Equal for the same fault in two students' work, as far as that can be told.
    criterion: Criterion  # That of the first check.
    checks: list[Check]  # The one that shows the cause best comes first.
    points: float  # What these checks lose. A failed gate costs the whole part besides.

    @property
    def first(self) -> Check:
        return self.checks[0]


def group_by_cause(part: Part, with_hidden: bool = True) -> list[Cause]:
    """Return the causes of a part's failures, in the order in which to mend them."""
    found = [(criterion, check) for criterion in part.criteria for check in criterion.checks
             if check.status in OPEN and (with_hidden or not check.hidden)]
    found.sort(key=lambda each: _rank(*each))
    causes: dict[str, Cause] = {}
    for criterion, check in found:
        key = _key(criterion, check)
        cause = causes.get(key) or Cause(key, criterion, [], 0)
        cause.checks.append(check)
        causes[key] = cause._replace(points=round(cause.points + _loss(criterion, check), 2))
    return list(causes.values())


def _rank(criterion: Criterion, check: Check) -> tuple[bool, ...]:
    return (check.status == "not_run", not criterion.gate, criterion.deduction, criterion.manual,
            check.hidden)


def _key(criterion: Criterion, check: Check) -> str:
    if check.status != "failed" and check.message and not check.cause:
        return check.message
    return check.cause or f"{criterion.id}: {check.name}"


def _loss(criterion: Criterion, check: Check) -> float:
    """Where a criterion is all or nothing, its first failure also costs what passed."""
    is_first = check is next(each for each in criterion.checks if not each.passed)
    return sum(each.max_score - each.score
               for each in (criterion.checks if is_first else [check])
               if each is check or each.passed)
