"""A counting model that gives every token some chance, by Kneser and Ney's method."""

import math

Row = dict[int, int]  # A count for each token that followed one context.
Table = dict[tuple[int, ...], Row]


def count_followers(ids: list[int], context_size: int) -> Table:
    """Return how often each token followed each run of context_size tokens."""
    table: Table = {}
    for place in range(context_size, len(ids)):
        row = table.setdefault(tuple(ids[place - context_size:place]), {})
        row[ids[place]] = row.get(ids[place], 0) + 1
    return table


def shorten(table: Table) -> Table:
    """Drop the oldest id of each context, and count the rows that a token was in."""
    shorter: Table = {}
    for context, followers in table.items():
        row = shorter.setdefault(context[1:], {})
        for token in followers:
            row[token] = row.get(token, 0) + 1
    return shorter


def blend(row: Row, token: int, fallback: float, discount: float) -> float:
    """Take the discount off each count, and share out what that frees by the fallback chance."""
    if not row:
        return fallback
    kept = max(row.get(token, 0) - discount, 0)
    freed = discount * len(row)
    return (kept + freed * fallback) / sum(row.values())


class SmoothedModel:
    """Predicts a token from the n - 1 before it, and leans on fewer where those are rare."""

    def __init__(
        self, ids: list[int], vocabulary_size: int, n: int = 4, discount: float = 0.75
    ) -> None:
        self._vocabulary_size = vocabulary_size
        self._discount = discount
        self._tables = [count_followers(ids, n - 1)]  # In the end, table k has contexts of k ids.
        while len(self._tables) < n:
            self._tables.insert(0, shorten(self._tables[0]))

    def chance(self, context: list[int], token: int) -> float:
        """Return the chance that the token comes next, after a context of any length."""
        chance = 1 / self._vocabulary_size
        for size, table in enumerate(self._tables[:len(context) + 1]):
            latest = tuple(context[len(context) - size:])
            chance = blend(table.get(latest, {}), token, chance, self._discount)
        return chance

    def chances(self, ids: list[int]) -> list[float]:
        """Return the chance of each token of a text, given those before it."""
        longest = len(self._tables) - 1
        return [self.chance(ids[max(0, place - longest):place], token)
                for place, token in enumerate(ids)]


def bits_per_byte(chances: list[float], text: str) -> float:
    """Return a model's surprise at a text, from the chances that it gave to the text's tokens."""
    return sum(-math.log2(chance) for chance in chances) / len(text.encode())
