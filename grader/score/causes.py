"""Groups a part's failures by cause, so that every output tells each cause once."""
from collections.abc import Iterator
from itertools import accumulate, pairwise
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
    """Return the causes of a part's failures, in the order in which to fix them."""
    found = [(criterion, check, loss) for criterion in part.criteria
             for check, loss in losses_in(criterion, with_hidden) if check.status in OPEN]
    found.sort(key=lambda each: _rank(*each[:2]))
    causes: dict[str, Cause] = {}
    for criterion, check, loss in found:
        key = _key(criterion, check)
        cause = causes.get(key) or Cause(key, criterion, [], 0)
        cause.checks.append(check)
        causes[key] = cause._replace(points=round(cause.points + loss, 2))
    return list(causes.values())


def losses_in(criterion: Criterion, with_hidden: bool = True) -> Iterator[tuple[Check, float]]:
    """Yield each check that has not passed, with its share of the points that the criterion lost.

    The checks' own points need not add up to that. Each is rounded by itself, and a criterion may
    be all or nothing, or waived.
    """
    unpassed = [check for check in criterion.checks if not check.passed]
    own = [check.max_score - check.score for check in unpassed]
    if not with_hidden and any(check.hidden for check in criterion.checks):
        # A share would give away how the hidden checks went.
        yield from ((check, loss) for check, loss in zip(unpassed, own) if not check.hidden)
        return
    weights = own if any(own) else [1] * len(own)
    lost, whole = criterion.max_score - criterion.score, sum(weights)
    so_far = [round(lost * weight / whole, 2) for weight in accumulate(weights)]
    for check, (before, after) in zip(unpassed, pairwise([0, *so_far])):
        yield check, round(after - before, 2)


def _rank(criterion: Criterion, check: Check) -> tuple[bool, ...]:
    return (check.status == "not_run", not criterion.gate, criterion.deduction, criterion.manual,
            check.hidden)


def _key(criterion: Criterion, check: Check) -> str:
    if check.status != "failed" and check.message and not check.cause:
        return check.message
    return check.cause or f"{criterion.id}: {check.name}"
