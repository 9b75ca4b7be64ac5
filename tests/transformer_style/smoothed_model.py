"""Part g in another style: Counters, and recursion from the longest context."""
from collections import Counter, defaultdict
from math import fsum, log


def count_followers(ids, context_size):
    table = defaultdict(Counter)
    for *context, token in zip(*(ids[start:] for start in range(context_size + 1))):
        table[tuple(context)][token] += 1
    return table


def shorten(table):
    shorter = defaultdict(Counter)
    for context in table:
        shorter[context[1:]].update(table[context].keys())
    return shorter


def blend(row, token, fallback, discount):
    total = sum(row.values())
    if total == 0:
        return fallback
    own = (row[token] - discount) / total if token in row else 0
    return own + fallback * len(row) * discount / total


class SmoothedModel:
    def __init__(self, ids, vocabulary_size, n=4, discount=0.75):
        self.size, self.n, self.discount = vocabulary_size, n, discount
        table = count_followers(ids, n - 1)
        self.rows = dict(table)
        for _ in range(n - 1):
            table = shorten(table)
            self.rows.update(table)

    def chance(self, context, token):
        context = tuple(context[max(0, len(context) - self.n + 1):])
        lower = self.chance(context[1:], token) if context else 1 / self.size
        return blend(self.rows.get(context, {}), token, lower, self.discount)

    def chances(self, ids):
        return [self.chance(ids[:i], ids[i]) for i in range(len(ids))]


def bits_per_byte(chances, text):
    return -fsum(map(log, chances)) / log(2) / len(bytes(text, "utf-8"))
