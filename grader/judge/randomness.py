"""The checks of a sampler. They judge the distribution, so any right sampler passes."""
import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from grader.judge.running import current

STEP = 500
BATCHES = 24
LAGS = range(1, 65)
BLOCK_SIZES = (16, 64, 256, 512)
FEWEST_BLOCKS = 30


def assert_drawn_in_proportion(draw: Callable[[int], Sequence[Any]],
                               weights: Mapping[Any, float], tolerance: float = 0) -> None:
    """Assert that `draw(n)` gives n independent draws, each outcome as often as its weight says.

    tolerance: in place of the course's. A wider one needs far fewer draws.
    """
    rule = current().randomness
    tolerance = tolerance or rule.tolerance
    shares = {outcome: weight / sum(weights.values()) for outcome, weight in weights.items()}
    # The counts and the four tests for a pattern share the false-failure rate.
    most = draws_needed(tuple(shares.values()), tolerance, rule.false_failure_rate * 0.8)
    batch = math.ceil(most / BATCHES / STEP) * STEP
    # Wald's sequential test: this much room to spare rules out twice the tolerance, as surely as
    # all the draws would. A sampler can pass early, but fails only on the full number.
    room = math.log(1 / rule.false_failure_rate) / (2 * tolerance)
    numbers = {outcome: number for number, outcome in enumerate(shares)}
    order = b""  # Each draw as its outcome's number.
    seen: Counter[Any] = Counter()
    while len(order) < most and not _is_within(seen, shares, tolerance, room):
        count = min(batch, most - len(order))
        more = draw(count)
        numbered = b""
        with suppress(KeyError):
            numbered = bytes(map(numbers.__getitem__, more))
        if len(numbered) != count:
            raise AssertionError(_side_by_side(shares, seen + Counter(more), tolerance))
        order += numbered
        seen.update({outcome: numbered.count(number) for outcome, number in numbers.items()})
    if not _is_within(seen, shares, tolerance):
        raise AssertionError(_side_by_side(shares, seen, tolerance))
    if follows_a_pattern(order, list(shares.values()), rule.false_failure_rate * 0.2):
        first = ", ".join(repr(list(shares)[number]) for number in order[:12])
        raise AssertionError("The counts are right, but the draws follow a pattern. Each draw must "
                             f"be independent of those before it.\nfirst draws: {first}")


def assert_each_is_drawn(draw: Callable[[int], Sequence[Any]], shares: Mapping[Any, float]) -> None:
    """Assert that `draw(n)` gives each of these outcomes at all. It takes only a few draws.

    shares: the chance of each outcome. Other outcomes may be drawn too.
    """
    rarest, rate = min(shares.values()), current().randomness.false_failure_rate
    most = math.log(len(shares) / rate) / rarest
    missing, count, batch = set(shares), 0, math.ceil(1 / rarest)
    while missing and count < most:
        missing -= set(draw(batch))
        count += batch
    assert not missing, f"In {count:,} draws, {min(missing)!r} never came."


def follows_a_pattern(order: bytes, shares: Sequence[float], rate: float) -> bool:
    """Say whether draws depend on earlier ones. `order` has each as an index into `shares`."""
    if len(shares) == 1:
        return False
    # The commonest outcome shows a pattern best. Here it is "1", and any other is "0".
    top = shares.index(max(shares))
    hits = order.translate(b"0" * top + b"1" + b"0" * (255 - top))
    return (_pairs_are_linked(order, len(shares), rate / 4) or _echoes(hits, rate / 4)
            or _blocks_vary_wrongly(hits, rate / 4) or _repeats(order, shares[top], rate / 4))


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


def _echoes(hits: bytes, rate: float) -> bool:
    """Say whether a draw is correlated with the one some fixed number of draws before it.

    The sum of the products of their deviations is a martingale, so Freedman's bound holds.
    """
    count, bits = len(hits), int(hits, 2)
    share = bits.bit_count() / count
    surprise = math.log(2 * len(LAGS) / rate)
    # Besides the bound, this allows for a share that is only estimated. The lag is added below
    # for the ends of the series.
    limit = share * (1 - share) * math.sqrt(2 * count * surprise) + 1.2 * surprise
    return any(abs((bits & bits >> lag).bit_count() - count * share ** 2) > limit + lag
               for lag in LAGS)


def _blocks_vary_wrongly(hits: bytes, rate: float) -> bool:
    """Say whether blocks of draws are too much alike, as from a shuffled deck, or too unlike.

    Their scaled variance is nearly chi-squared. Chernoff's bound for that is used at a thousandth
    of the rate, to allow for "nearly".
    """
    surprise = math.log(1000 * 2 * len(BLOCK_SIZES) / rate)
    for size in BLOCK_SIZES:
        counts = [hits.count(b"1", end - size, end) for end in range(size, len(hits) + 1, size)]
        if len(counts) < FEWEST_BLOCKS:
            break
        mean = sum(counts) / len(counts)
        if not 3 <= mean <= size - 3:  # Such counts are far from normal.
            continue
        freedom = len(counts) - 1
        ratio = sum((each - mean) ** 2 for each in counts) / freedom / (mean * (1 - mean / size))
        if ratio == 0 or freedom / 2 * (ratio - 1 - math.log(ratio)) > surprise:
            return True
    return False


def _repeats(order: bytes, top_share: float, rate: float) -> bool:
    """Say whether a run of draws comes again that is too long to do so by chance."""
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
