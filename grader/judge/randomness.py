"""The one check of a sampler. It judges the distribution, so any right sampler passes."""
import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from typing import Any

from grader.judge.student import current

STEP = 500
BATCHES = 24


def assert_drawn_in_proportion(draw: Callable[[int], Sequence[Any]],
                               weights: Mapping[Any, float], tolerance: float = 0) -> None:
    """Assert that `draw(n)` gives n independent draws, each outcome as often as its weight says.

    tolerance: in place of the course's. A wider one needs far fewer draws.
    """
    rule = current().policy.randomness
    tolerance = tolerance or rule.tolerance
    shares = {outcome: weight / sum(weights.values()) for outcome, weight in weights.items()}
    # The three tests below share the false-failure rate.
    most = draws_needed(tuple(shares.values()), tolerance, rule.false_failure_rate * 0.8)
    batch = math.ceil(most / BATCHES / STEP) * STEP
    # Wald's sequential test: this much room to spare rules out twice the tolerance, as surely as
    # all the draws would. A sampler can pass early, but fails only on the full number.
    room = math.log(1 / rule.false_failure_rate) / (2 * tolerance)
    draws: list[Any] = []
    seen: Counter[Any] = Counter()
    while len(draws) < most and not _is_within(seen, shares, tolerance, room):
        count = min(batch, most - len(draws))
        more = draw(count)
        draws += more
        seen.update(more)
        if len(more) != count or seen.keys() - shares.keys():
            raise AssertionError(_side_by_side(shares, seen, tolerance))
    if not _is_within(seen, shares, tolerance):
        raise AssertionError(_side_by_side(shares, seen, tolerance))
    numbers = {outcome: number for number, outcome in enumerate(shares)}
    order = bytes(map(numbers.__getitem__, draws))
    rate = rule.false_failure_rate * 0.1
    if _pairs_are_linked(order, len(shares), rate) or _repeats(order, max(shares.values()), rate):
        raise AssertionError("The counts are right, but the draws follow a pattern. Each draw must "
                             "be independent of those before it.\n"
                             f"first draws: {', '.join(map(repr, draws[:12]))}")


def _is_within(seen: Counter[Any], shares: Mapping[Any, float], tolerance: float,
               room: float = 0) -> bool:
    count = seen.total()
    return count > 0 and all(
        abs(seen[outcome] - share * count) <= tolerance * share * count - room * (1 - share)
        for outcome, share in shares.items())


@cache
def draws_needed(shares: tuple[float, ...], tolerance: float, rate: float) -> int:
    """Return the draws at which a right sampler misses the tolerance less often than `rate`."""
    count = STEP
    while sum(_tail(count, share, share * (1 + tolerance))
              + _tail(count, 1 - share, 1 - share * (1 - tolerance))
              for share in shares if share < 1) > rate:
        count += STEP
    return count


def _tail(count: int, share: float, limit: float) -> float:
    """Bound the chance that a binomial count passes limit * count, by a geometric series."""
    first = math.floor(limit * count)
    if first > count:
        return 0
    ratio = (count - first) / (first + 1) * share / (1 - share)
    log_first_term = (math.lgamma(count + 1) - math.lgamma(first + 1)
                      - math.lgamma(count - first + 1)
                      + first * math.log(share) + (count - first) * math.log(1 - share))
    return math.exp(log_first_term) / (1 - ratio) if ratio < 1 else 1


def _pairs_are_linked(order: bytes, outcomes: int, rate: float) -> bool:
    """Say whether some outcome follows another too often or too seldom.

    If draws are independent, those after one outcome are a random sample of all the second draws
    of the pairs, and Hoeffding's bound says how far such a sample may stray.
    """
    count = len(order) // 2
    pairs = Counter(memoryview(order[:2 * count]).cast("H"))
    table = [[pairs[one << 8 | other] for other in range(outcomes)] for one in range(outcomes)]
    overall = [sum(column) / count for column in zip(*table)]
    spread = math.log(2 * outcomes ** 2 / rate) / 2
    return any(abs(seen - share * sum(row)) > math.sqrt(spread * sum(row))
               for row in table for seen, share in zip(row, overall))


def _repeats(order: bytes, top_share: float, rate: float) -> bool:
    """Say whether a run of draws comes again that is too long to do so by chance."""
    if top_share == 1:
        return False
    length = math.ceil(math.log(rate / len(order)) / math.log(top_share))
    return order[-length:] in order[:-length]


def _side_by_side(shares: Mapping[Hashable, float], seen: Counter[Hashable],
                  tolerance: float) -> str:
    count = max(1, seen.total())
    outcomes = [*shares, *(outcome for outcome in seen if outcome not in shares)][:len(shares) + 4]
    names = [repr(outcome)[:40] for outcome in outcomes]
    width = max(map(len, names))
    rows = [f"{name:<{width}}  {shares.get(outcome, 0):>8.1%}  {seen[outcome] / count:>8.1%}"
            for name, outcome in zip(names, outcomes)]
    return "\n".join([f"In {count:,} draws, each count must be within {tolerance:.0%} of its "
                      "expected count.", f"{'':<{width}}  expected  observed", *rows])
